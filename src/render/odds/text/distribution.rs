//! A table with a row for each outcome, of one roll or of several side by side.

use super::page::{Column, GAP, Page, room};
use crate::distribution::{Fraction, Odds, Options, RowLimit, Share, View, field_names};
use crate::render::odds::MOST_BAR_SERIES;
use crate::render::odds::figures::{self, Summary, percent, plain_percent, series_letter};
use crate::render::odds::plot::Plot;
use crate::render::odds::rows::{Grouping, Label, Rows};
use crate::render::terminal::fitted;
use crate::reply::Role;

const NARROWEST_BAR: usize = 6;
const WIDEST_BAR: usize = 60;
/// From this many outputs on, a summary comes first.
const MANY_OUTPUTS: usize = 3;
/// Unless all rows are asked for, the options after these are left out.
const MOST_OPTIONS: usize = 12;

impl Page {
    /// One roll, or several that are compared.
    pub(super) fn question(&mut self, series: &[Odds]) {
        let (shared, own) = figures::split_remarks(series);
        for (index, (odds, remarks)) in series.iter().zip(own).enumerate() {
            match series {
                [_] => self.heading(&odds.title),
                _ => self.lettered_heading(index, &odds.title),
            }
            remarks.iter().for_each(|remark| self.sentence(remark));
        }
        shared.iter().for_each(|remark| self.sentence(remark));
        for (index, options) in
            series.iter().enumerate().filter_map(|(index, odds)| Some((index, odds.options.as_ref()?)))
        {
            self.options(
                options,
                (series.len() > 1).then(|| series_letter(index)),
                series[index].layout.rows,
            );
        }
        match (series, field_names(series).as_deref()) {
            ([odds], Some(&[first, second])) => self.two_fields(odds, [first, second]),
            (_, Some(fields)) => {
                for field in fields {
                    self.empty_line();
                    self.heading(field);
                    self.outcomes(&series.iter().map(|odds| odds.margin(field)).collect::<Vec<_>>());
                }
            }
            (_, None) => self.outcomes(series),
        }
    }

    /// The options of an opening choice, from the one that is taken down.
    fn options(&mut self, options: &Options, letter: Option<String>, limit: RowLimit) {
        let most = if let RowLimit::Most(most) = limit { most.min(MOST_OPTIONS) } else { usize::MAX };
        let shown = &options.ranked[..options.ranked.len().min(most)];
        self.is_shortened |= shown.len() < options.ranked.len();
        let whose = letter.map(|letter| format!("{letter}: ")).unwrap_or_default();
        let names = Column::words(
            &format!("{whose}{}", options.name),
            self.width * 3 / 5,
            &mut shown.iter().map(|(option, _)| option.to_string()),
        );
        let mut means = shown.iter().map(|&(_, mean)| figures::option_mean(options, mean));
        self.table(&[
            names,
            Column::figures(if options.are_chances { "chance" } else { "mean" }, Role::Plain, &mut means),
        ]);
        self.sentence(&format!(
            "{whose}The odds are those of the first option, {}.",
            fitted(&options.taken().to_string(), self.width / 2)
        ));
    }

    /// A program's outputs, one after another.
    pub(super) fn outputs(&mut self, outputs: &[Odds]) {
        let (shared, _) = figures::split_remarks(outputs);
        shared.iter().for_each(|remark| self.sentence(remark));
        if outputs.len() >= MANY_OUTPUTS {
            self.summary(outputs);
        }
        for odds in outputs {
            self.empty_line();
            self.heading(&odds.title);
            figures::remarks(odds)
                .iter()
                .filter(|remark| !shared.contains(remark))
                .for_each(|own| self.sentence(own));
            self.outcomes(std::slice::from_ref(odds));
        }
    }

    fn summary(&mut self, outputs: &[Odds]) {
        let summaries: Vec<_> = outputs.iter().map(Summary::of).collect();
        let column = |heading, role, cell: fn(&Summary) -> String| {
            Column::figures(
                heading,
                role,
                &mut summaries.iter().map(|it| it.as_ref().map_or("-".to_owned(), cell)),
            )
        };
        let mut columns = vec![
            Column::words("output", self.width * 2 / 5, &mut outputs.iter().map(|odds| odds.title.clone())),
            column("mean", Role::Total, |summary| figures::aligned(summary.clean_mean())),
        ];
        for more in [
            column("sd", Role::Plain, |summary| figures::aligned(summary.deviation)),
            column("range", Role::Plain, |summary| format!("{}..{}", summary.least, summary.greatest)),
        ] {
            columns.extend(Some(more).filter(|more| room(&columns) + more.width() <= self.width));
        }
        let means = || summaries.iter().map(|summary| summary.as_ref().map_or(0.0, Summary::clean_mean));
        let spare = self.width.saturating_sub(room(&columns));
        if spare >= NARROWEST_BAR && means().all(|mean| mean >= 0.0) {
            columns.push(Column::bars(&mut means(), 0, means().fold(0.0, f64::max), spare.min(WIDEST_BAR)));
        }
        self.table(&columns);
    }

    fn outcomes(&mut self, series: &[Odds]) {
        let Some(first) = series.first() else { return };
        let rows = Rows::new(series, Grouping::table(first.layout.rows));
        self.is_shortened |= rows.is_shortened();
        match series {
            _ if rows.labels.is_empty() => self.sentence("There are no outcomes."),
            [odds] => self.single(odds, &rows),
            _ => self.side_by_side(series, &rows),
        }
    }

    fn single(&mut self, odds: &Odds, rows: &Rows<'_>) {
        let (view, chances) = (rows.view_of(odds), rows.shares(odds, View::Chance));
        let mut columns =
            vec![values("value", &rows.labels, self.width * 3 / 5), percents("chance", &chances)];
        columns.extend(odds.trials.map(|trials| intervals(&chances, trials)));
        let running = |view: View| {
            let shares = rows.shares(odds, view).into_iter().enumerate();
            let cell = |(row, share)| rows.running_ends(row).map(|_| percent(share)).unwrap_or_default();
            Column::figures(view.title(), Role::Plain, &mut shares.map(cell))
        };
        // The column that the bars show has the first claim on the room.
        let chosen = (view != View::Chance).then(|| running(view));
        let claimed = chosen.as_ref().map_or(0, |chosen| chosen.width() + GAP);
        let mut long_fractions = fractions(odds, rows, View::Chance);
        columns
            .extend(long_fractions.take_if(|exact| room(&columns) + claimed + exact.width() <= self.width));
        if let Some(chosen) = chosen {
            columns.extend(Some(chosen).filter(|chosen| room(&columns) + chosen.width() <= self.width));
        } else if rows.numbers() > 0 {
            let both = [View::AtLeast, View::AtMost].map(running);
            if room(&columns) + room(&both) <= self.width + GAP {
                columns.extend(both);
            }
        }
        let spare = self.width.saturating_sub(room(&columns));
        if spare >= NARROWEST_BAR {
            let shares = rows.shares(odds, view);
            columns.push(bars(&shares, 0, tallest(&shares), spare.min(WIDEST_BAR)));
        }
        self.table(&columns);
        self.pairs(0, &figures::statistics(odds));
        if let Some(exact) = long_fractions {
            self.long_fractions(&columns[0], &exact);
        }
    }

    /// A few are written out below the table, however long they are.
    fn long_fractions(&mut self, values: &Column, exact: &Column) {
        if exact.cells.len() > 4 {
            return self
                .sentence("The fractions are too long for this table; `format json` and `csv` give them.");
        }
        for (value, fraction) in values.cells.iter().zip(&exact.cells) {
            self.out.new_line().push(Role::Text, value).push(Role::Faint, " is exactly ").plain(fraction);
        }
    }

    fn side_by_side(&mut self, series: &[Odds], rows: &Rows<'_>) {
        let view = rows.view_of(&series[0]);
        if let Some(remark) = figures::view_remark(view) {
            self.sentence(remark);
        }
        let shares: Vec<_> = series.iter().map(|odds| rows.shares(odds, view)).collect();
        let heading = if view == View::Chance { "value" } else { view.title() };
        // Texts have the room that the figures leave, before the bars do.
        let widest_text = self.width.saturating_sub(series.len() * "  100.00%".len());
        let keys = [values(heading, &rows.labels, widest_text.clamp(self.width / 3, self.width / 2))];
        let figures_of = |(index, odds): (usize, &Odds)| {
            let mut columns = vec![percents(&series_letter(index), &shares[index])];
            columns.extend(odds.trials.map(|trials| intervals(&shares[index], trials)));
            columns.extend(fractions(odds, rows, view).filter(|exact| exact.width() <= self.width / 5));
            columns
        };
        let mut groups: Vec<_> = series.iter().enumerate().map(figures_of).collect();
        if series.len() <= MOST_BAR_SERIES {
            self.add_bars(&mut groups, &shares, room(&keys));
        }
        let plot = (series.len() > MOST_BAR_SERIES).then(|| Plot::of_numbers(series, self.plot_columns()));
        match plot.flatten() {
            Some(plot) => {
                self.table_with_chart(|page| page.split_table(&keys, groups), |page| page.lines(&plot))
            }
            None => self.split_table(&keys, groups),
        }
        for (index, odds) in series.iter().enumerate() {
            let statistics = figures::statistics(odds);
            if !statistics.is_empty() {
                let indent = self.letter(index);
                self.pairs(indent, &statistics);
            }
        }
    }

    /// Bars on one scale, as wide as the room beside the figures allows. Without room there are none.
    fn add_bars(&self, groups: &mut [Vec<Column>], shares: &[Vec<Share>], keys_room: usize) {
        let spare = (self.width + GAP).saturating_sub(keys_room);
        let figures_room = groups.iter().map(|columns| room(columns) + GAP).max().unwrap_or(0);
        let width = (spare / groups.len()).saturating_sub(figures_room).min(WIDEST_BAR);
        let tallest = shares.iter().map(|shares| tallest(shares)).fold(0.0, f64::max);
        for (index, group) in groups.iter_mut().enumerate().filter(|_| width >= NARROWEST_BAR / 2) {
            group.push(bars(&shares[index], index, tallest, width));
        }
    }
}

fn values(heading: &str, labels: &[Label<'_>], widest_text: usize) -> Column {
    let cell = |label: &Label<'_>| match label.to_string() {
        number if label.is_number() => number,
        text => fitted(&text, widest_text),
    };
    let is_flush_left = !labels.iter().any(|label| label.is_number());
    Column { is_flush_left, ..Column::figures(heading, Role::Text, &mut labels.iter().map(cell)) }
}

fn percents(heading: &str, shares: &[Share]) -> Column {
    Column::figures(heading, Role::Plain, &mut shares.iter().copied().map(percent))
}

fn bars(shares: &[Share], series: usize, tallest: f64, width: usize) -> Column {
    Column::bars(&mut shares.iter().map(|share| share.chance), series, tallest, width)
}

fn tallest(shares: &[Share]) -> f64 {
    shares.iter().map(|share| share.chance).fold(0.0, f64::max)
}

fn intervals(shares: &[Share], trials: u64) -> Column {
    let cell = |share: &Share| {
        let [low, high] = figures::interval(share.chance, trials).map(plain_percent);
        format!("{}..{high}", low.trim_matches(['>', '%']))
    };
    Column::figures("95% interval", Role::Faint, &mut shares.iter().map(cell))
}

fn fractions(odds: &Odds, rows: &Rows<'_>, view: View) -> Option<Column> {
    Some(Column::figures(
        "exact",
        Role::Plain,
        &mut rows.fractions(odds, view)?.iter().map(Fraction::to_string),
    ))
}
