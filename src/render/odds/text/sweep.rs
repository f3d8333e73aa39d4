//! A sweep as one table, with its line chart.

use unicode_width::UnicodeWidthStr;

use super::page::{Column, GAP, Page, room, series_role};
use crate::distribution::{RowLimit, Sweep};
use crate::render::odds::figures::series_letter;
use crate::render::odds::plot::{Plot, Unit};
use crate::render::odds::sweep::{self, Figure, Quantity, TextColumns};
use crate::render::terminal::fitted;
use crate::reply::{Role, Styled};
use crate::value::Value;

/// A name no longer than this heads its column even if the table then has to be split.
const SHORT_NAME: usize = 12;

impl Page {
    pub(super) fn sweep(&mut self, sweep: &Sweep) {
        let quantities = sweep::quantities(sweep, TextColumns::AsWritten);
        let remarks = sweep::remarks(sweep, &quantities);
        let lines = sweep::by_first_variable(sweep, &quantities);
        // One figure for each pair of values makes a grid. More need a row for each pair.
        let policies = sweep::policies(sweep);
        let is_by_pairs = sweep.variables.len() > 1 && quantities.len() + policies.len() > 1;
        let (columns, key_count) = if is_by_pairs { (&quantities, 2) } else { (&lines, 1) };
        let keys: Vec<_> = (0..key_count).map(|index| self.key_column(sweep, index, is_by_pairs)).collect();

        let title = sweep::title(sweep);
        let names_room: usize = columns.iter().map(|column| column.name.width().max(7) + GAP).sum();
        let are_names_short = columns.iter().all(|column| column.name.width() <= SHORT_NAME);
        let do_names_fit = are_names_short || room(&keys) + names_room <= self.width + GAP;
        // A letter stands for a line of the chart, so it can head a column only if that is the same thing.
        let is_lettered = columns.len() > 1 && !do_names_fit && !is_by_pairs;
        if !is_lettered || sweep.series_count() == 1 {
            self.heading(&title);
        }
        for (index, column) in columns.iter().enumerate().filter(|_| is_lettered) {
            self.lettered_heading(index, &column.name);
        }
        remarks.iter().for_each(|remark| self.sentence(remark));

        let widest_fraction = self.width / 4;
        let group = |(index, quantity): (usize, &Quantity)| {
            let heading = match quantity.unit {
                _ if is_lettered => series_letter(index),
                Unit::Chance if quantity.name == title => "chance".to_owned(),
                Unit::Mean if quantity.name == title => "mean".to_owned(),
                _ => fitted(&quantity.name, self.width - room(&keys).min(self.width / 2)),
            };
            let cells = |cell: fn(&Figure) -> Option<String>| {
                quantity.figures.iter().map(move |figure| figure.as_ref().and_then(cell).unwrap_or_default())
            };
            let exact = Column::figures("exact", Role::Faint, &mut cells(|figure| figure.exact.clone()));
            let has_exact = exact.cells.iter().any(|cell| !cell.is_empty());
            let figures =
                Column::figures(&heading, Role::Plain, &mut cells(|figure| Some(figure.text.clone())));
            std::iter::once(figures).chain(has_exact.then_some(exact)).collect::<Vec<_>>()
        };
        let mut groups: Vec<_> = columns.iter().enumerate().map(group).collect();
        let are_fractions_long =
            groups.iter().flat_map(|group| group.get(1)).any(|it| it.width() > widest_fraction);
        groups.iter_mut().filter(|_| are_fractions_long).for_each(|group| group.truncate(1));

        for (heading, taken) in &policies {
            let mut cells = taken.iter().map(|option| option.map(Value::to_string).unwrap_or_default());
            groups.push(vec![Column::words(heading, self.width / 2, &mut cells)]);
        }
        let limit = sweep.cells[0].layout.rows;
        self.is_shortened |= matches!(limit, RowLimit::Most(most) if keys[0].cells.len() > most);
        let shortened =
            |columns: Vec<Column>| columns.into_iter().map(|column| shortened(column, limit)).collect();
        let keys: Vec<_> = shortened(keys);
        let table = |page: &mut Self| {
            page.split_table(&keys, groups.into_iter().map(shortened).collect());
            if are_fractions_long {
                page.sentence("The fractions are too long for this table; `format json` gives them.");
            }
        };
        if sweep.variables[0].values.len() == 1 {
            return table(self);
        }
        self.table_with_chart(table, |page| {
            for (index, plot) in sweep::plots(&sweep.variables[0], &lines).iter().enumerate() {
                if index > 0 {
                    page.empty_line();
                }
                page.lines(plot);
                if !is_lettered && lines.len() > 1 {
                    page.legend(plot);
                }
            }
            if let Some(plot) =
                sweep::curves(sweep).and_then(|curves| Plot::of_numbers(&curves, page.plot_columns()))
            {
                page.empty_line();
                page.lines(&plot);
                page.legend(&plot);
            }
        });
    }

    fn key_column(&self, sweep: &Sweep, index: usize, is_by_pairs: bool) -> Column {
        let variable = &sweep.variables[index];
        let cells: Vec<_> = match is_by_pairs {
            true => sweep.rows().map(|row| row.at()[index].to_string()).collect(),
            false => variable.values.iter().map(Value::to_string).collect(),
        };
        let widest = self.width / 4;
        if variable.values.iter().all(|value| matches!(value, Value::Number(_))) {
            return Column::figures(&fitted(&variable.name, widest), Role::Text, &mut cells.into_iter());
        }
        Column::words(&variable.name, widest, &mut cells.into_iter())
    }

    fn legend(&mut self, plot: &Plot) {
        let widest = self.width - 3;
        let mut entries = super::lines::drawn(plot).iter().map(|line| {
            let mut entry = Styled::of(series_role(line.index), super::lines::marker(plot, line));
            entry.plain(": ").push(Role::Text, fitted(&line.name, widest));
            entry
        });
        self.flow(0, &mut entries);
    }
}

/// The first and the last cells, with an ellipsis for those between.
fn shortened(mut column: Column, limit: RowLimit) -> Column {
    if let RowLimit::Most(most) = limit
        && column.cells.len() > most
    {
        column.cells.splice(most / 2..column.cells.len() - (most - 1) / 2, ["…".to_owned()]);
    }
    column
}
