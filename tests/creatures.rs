//! The roller looks creatures up as it goes, and the odds spell them out beforehand. They have to agree.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rollsh::{DieSource, Reply, Session};

const SETUP: &str = r#"
character new dnd5e as ysa strength=16 dexterity=14 constitution=14 intelligence=8 wisdom=12 charisma=15
counter ysa.hp 6/9; counter ysa.temp_hp 1/1; save persist ysa.ac 12; deck ysa.hand [1, 2, 3]
init add 2 rat 10 hp 2 ac 11 dex 1; init add ogre 5 hp 5 ac 30 dex -1
save persist target $rat2; save persist bag [1]
define hurt(who, amount) $who.hp -= $amount
define ysa.swing 1d20 + 3
"#;

const QUESTIONS: [&str; 22] = [
    "do .hurt(draw $rat, 1d3); size $rat end",
    "do .hurt(draw $rat, 2); .hurt(draw shuffle $rat, 1d2); $rat1.hp * 10 + $rat2.hp end",
    "do $target.hp -= 1d2; $rat2.hp end",
    "do save target draw [$ogre, $rat1]; $target.hp -= 1d4 - 2; $ogre.hp + $target.hp.full end",
    "do $hp += 1d6 / 2; $ysa.hp end",
    "sum for who in [$ysa, $ogre] do .hurt($who, 1d2); $who.hp + $who.ac end",
    "sum for who in [$ysa] do draw $who.hand + 10 * size $hand end",
    "do .dnd.hit($ogre, .swing adv, 1d2); $ogre.hp end",
    "do .dnd.hit($ysa, 1d20 + 1d2, 1d2); $hp * 10 + $temp_hp end",
    "do .dnd.blast($rat, 12, 2); size $rat end",
    "do $hp -= 1d3; if 1d2 == 1 then reset ysa end; $hp + 100 * chance(1d10 <= $ysa.hp) end",
    "do $bag += 1d2; $bag -= 2; size $bag end",
    "do .dnd.temp_hp(draw [$ogre, $ysa], 1d3 - 1); .dnd.damage([$ogre, $ysa], 1d3); $ogre.hp * 10 + $hp end",
    "do if 1d2 == 1 then counter ogre.temp_hp 2 end; .dnd.damage($ogre, 3); $ogre.hp end",
    "do if 1d2 == 1 then save persist ogre.rage 1 end; size $ogre.names end",
    "do counter ward 1d3; ward -= 2; ward += 1d4; ward * 10 + ward.full end",
    "do counter ysa.hp 1d4 * 3; $hp -= -1; let before = $hp; reset ysa; $before * 100 + $hp end",
    "do counter doom 0/2; $doom += 1d3; counter doom 1d2; let now = $doom; reset doom; $now * 10 + $doom end",
    "do let n = 1d2; let top = 3; counter doom 0/2; counter doom $n/$top; reset doom; counter ysa.hp $n/$top; reset ysa; $n * 100 + $doom * 10 + $hp end",
    "do let top = 1d2 + 1; counter ward 1/$top; reset ward; save persist ward $ward - 1d2; $ward end",
    "do for who in [draw [$ogre, $ysa]] do $who.hp -= 1; reset who end; $ysa.hp end",
    "do .dnd.heal([$ysa, $rat1], 1d4); counter $target.rage -2..3 from 1d2; $hp * 10 + $rat2.rage end",
];

#[derive(Default)]
struct Sequence {
    /// The face and the sides of each die.
    dice: Vec<(u64, u64)>,
    read: usize,
}

#[derive(Clone, Default)]
struct Faces(Arc<Mutex<Sequence>>);

impl DieSource for Faces {
    fn roll(&mut self, sides: u64) -> Option<u64> {
        let Sequence { dice, read } = &mut *self.0.lock().unwrap();
        if *read == dice.len() {
            dice.push((1, sides));
        }
        *read += 1;
        Some(dice[*read - 1].0)
    }
}

/// The chance of each value, from rolling `question` with every sequence of faces.
fn rolled_in_every_way(store: &str, question: &str) -> BTreeMap<String, f64> {
    let (faces, mut chances) = (Faces::default(), BTreeMap::new());
    loop {
        let mut session = Session::in_memory();
        session.load_store(store).unwrap();
        session.use_dice(faces.clone());
        let reply = session.run(question).pop().unwrap();
        let Reply::Result(roll) = &reply else { panic!("{question}: {reply}") };
        let Sequence { dice, read } = &mut *faces.0.lock().unwrap();
        let chance: f64 = dice.iter().map(|&(_, sides)| 1.0 / sides as f64).product();
        *chances.entry(roll.value().to_string()).or_default() += chance;
        *read = 0;
        while dice.pop_if(|(face, sides)| face == sides).is_some() {}
        match dice.last_mut() {
            Some((face, _)) => *face += 1,
            None => return chances,
        }
    }
}

#[test]
fn the_odds_of_creatures_are_those_of_rolling_in_every_way() {
    let mut session = Session::in_memory();
    assert!(session.run(SETUP.trim()).iter().all(|reply| !matches!(reply, Reply::Error(_))));
    let store = session.store_text().unwrap();
    for question in QUESTIONS {
        let reply = session.run(&format!("odds {question}")).pop().unwrap();
        let Reply::Odds(odds) = &reply else { panic!("{question}: {reply}") };
        let rolled = rolled_in_every_way(&store, question);
        assert!(rolled.len() > 1 && rolled.len() == odds.outcomes().len(), "{rolled:?}\n{reply}");
        for outcome in odds.outcomes() {
            let expected = rolled.get(&outcome.value().to_string()).copied().unwrap_or_default();
            assert!((outcome.chance() - expected).abs() < 1e-9, "{rolled:?}\n{reply}");
        }
    }
    assert_eq!(session.store_text().unwrap(), store);
}
