//! Other uses of a table than one roll: a column of it, several different rows, or all its rows.
//!
//! A column is a table in its own right, so it is written out and compiled as one.

use indexmap::IndexMap;

use super::columns::Columns;
use super::definition::{Body, body_of, source_of};
use super::faces::{FaceRange, OPEN};
use super::lower::DistinctRows;
use super::prose::is_only_call_of;
use super::{Row, Table};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Definition, Program, TableView, TableYield};
use crate::name::Name;
use crate::source::{Origin, Source};

/// The program for `view` of the table that is defined. `compile` is the shell's reader of a `define`.
pub(crate) fn view(
    definition: &Definition,
    view: &TableView,
    compile: &dyn Fn(String) -> Result<Program>,
) -> Result<Program> {
    let name = &view.table;
    let body = body_of(&definition.source)
        .ok_or_else(|| Error::new(Code::Arguments, format!(".{} is not a table", excerpt(name.key()))))?;
    let Body { mut table, expression } = Body::read(body);
    let roll = expression.map(|at| body[at].to_owned()).or(table.die.as_ref().map(|die| die.to_string()));
    if let Some(column) = &view.column {
        keep_column(&mut table, name, column)?;
    }
    let source = || Source::new(Origin::Procedure(name.to_string()), definition.source.clone());
    let rows = match view.yields {
        TableYield::Row => table.rows,
        TableYield::Face => {
            let rows = different_rows(&table).into_values().flat_map(|stretches| {
                let text = face_in(stretches[0]).to_string();
                stretches.into_iter().map(move |faces| Row { faces, text: text.clone(), line: 0 })
            });
            rows.collect()
        }
        TableYield::Draw => return Ok(distinct(&table, view).draw(source())),
        TableYield::AllRows => return Ok(distinct(&table, view).all(source())),
    };
    compile(source_of(name, &roll.unwrap_or_default(), &rows))
}

fn keep_column(table: &mut Table, name: &Name, typed: &str) -> Result<()> {
    let columns = Columns::of(&table.rows);
    let Some(column) = columns.position(typed) else {
        let headers = Vec::from_iter(columns.headers().map(excerpt)).join("`, `");
        let help = match columns.len() {
            1 => "it has only one; a row's cells are set apart by ` | `".to_owned(),
            count if headers.is_empty() => format!("its columns are numbered from 1 to {count}"),
            count => format!("its columns are `{headers}`, or 1 to {count}"),
        };
        let cause = format!(".{} has no column `{}`", excerpt(name.key()), excerpt(typed));
        return Err(Error::new(Code::UnknownName, cause).with_help(help));
    };
    for row in &mut table.rows {
        row.text = match is_only_call_of(&row.text, name) {
            true => format!("{{{{.{name}[{}]}}}}", column + 1),
            false => columns.cell(&row.text, column).to_owned(),
        };
    }
    Ok(())
}

/// The faces of each row that the die can give. Rows with the same text are one row.
fn different_rows(table: &Table) -> IndexMap<&str, Vec<FaceRange>> {
    let mut rows = IndexMap::<_, Vec<_>>::new();
    table
        .reachable_rows()
        .into_iter()
        .for_each(|(faces, row)| rows.entry(&*row.text).or_default().push(faces));
    rows
}

fn face_in(faces: FaceRange) -> i64 {
    if faces.low == -OPEN { faces.high } else { faces.low }
}

fn distinct<'a>(table: &Table, view: &'a TableView) -> DistinctRows<'a> {
    let (again, rows): (Vec<_>, Vec<_>) =
        different_rows(table).into_iter().partition(|(text, _)| is_only_call_of(text, &view.table));
    let size =
        |stretches: &[FaceRange]| stretches.iter().map(|faces| faces.high - faces.low + 1).sum::<i64>();
    let is_one_die = table.die.as_ref().is_some_and(|die| die.is_uniform());
    let faces =
        |rows: &[(&str, Vec<FaceRange>)]| rows.iter().map(|(_, stretches)| face_in(stretches[0])).collect();
    DistinctRows {
        view,
        are_equally_likely: is_one_die && rows.windows(2).all(|pair| size(&pair[0].1) == size(&pair[1].1)),
        faces: faces(&rows),
        rolled_again: faces(&again),
    }
}
