//! Two fields of a record as a grid, with each one's own chances in its margin.

use unicode_width::UnicodeWidthStr;

use super::page::{Column, Page};
use crate::distribution::{Odds, Share};
use crate::render::odds::figures::{self, percent};
use crate::render::odds::grid::Grid;
use crate::render::odds::rows::Grouping;
use crate::render::terminal::fitted;
use crate::reply::Role;

impl Page {
    pub(super) fn two_fields(&mut self, odds: &Odds, names: [&str; 2]) {
        let margins = names.map(|name| odds.margin(name));
        let grid = Grid::of_fields(odds, margins.each_ref(), [Grouping::table(odds.layout.rows); 2]);
        self.is_shortened |= grid.is_shortened;
        grid.remark.iter().for_each(|remark| self.sentence(remark));

        let widest = self.width / 4;
        let corner =
            format!("{} \\ {}", fitted(&grid.down.title, widest), fitted(&grid.across.title, widest));
        let mut labels = grid.down.labels.iter().map(String::as_str).chain(["any"]).map(str::to_owned);
        let keys = Column {
            is_flush_left: !grid.down.is_numeric,
            ..Column::words(&corner, self.width * 3 / 5, &mut labels)
        };
        let column = |(index, label): (usize, &String)| {
            let shares = grid.cells.iter().map(|row| row[index]).chain([grid.across.margin[index]]);
            let heading = if grid.across.is_numeric { label.clone() } else { fitted(label, widest) };
            Column::figures(&heading, Role::Plain, &mut shares.map(cell))
        };
        let mut margin = grid.down.margin.iter().copied().map(cell).chain([String::new()]);
        let margin = Column::figures("any", Role::Total, &mut margin);
        let columns = grid.across.labels.iter().enumerate().map(column).chain([margin]);
        self.split_table(&[keys], columns.map(|column| vec![column]).collect());

        for field in &margins {
            let (statistics, name) = (figures::statistics(field), fitted(&field.title, widest));
            if !statistics.is_empty() {
                self.out.new_line().push(Role::Name, &name).plain(": ");
                self.pairs(name.width() + 2, &statistics);
            }
        }
        if odds.is_exact() {
            self.sentence("`format json` and `csv` give each cell as a fraction.");
        }
    }
}

/// A dash lets the cells that can come up stand out.
fn cell(share: Share) -> String {
    if share.chance == 0.0 { "-".to_owned() } else { percent(share) }
}
