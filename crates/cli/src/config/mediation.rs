//! The `[[mediation]]` tables.

use std::collections::HashSet;

use incisor_model::Globs;
use incisor_model::{Error, Result};
use incisor_scan::mediation::{Rule, Symbol};

use super::mutant::project_path;
use super::table::Table;

/// A rule may leave out its guards if `[mutate]` names some.
pub fn read(tables: Vec<Table>, has_named_guards: bool) -> Result<Vec<Rule>> {
    let mut ids = HashSet::new();
    let read_one = |table: Table| {
        let id = table.value("id", Ok::<String, _>)?;
        let operations = table.list("operations", symbol)?;
        let guards = table.list("guards", symbol)?;
        let glob = |glob: String| Globs::check(glob);
        let entry_points = table.list("entry-points", glob)?;
        table.finish()?;
        let some = |symbols: Vec<Symbol>| Some(symbols).filter(|it| !it.is_empty());
        let rule = Rule {
            id: table.required("id", id.filter(|id| !id.trim().is_empty()))?,
            operations: table.required("operations", some(operations))?,
            guards: if has_named_guards {
                guards
            } else {
                table.required("guards", some(guards))?
            },
            entry_points,
        };
        if let Some(both) = rule.guards.iter().find(|it| rule.operations.contains(it)) {
            let message = format!("`{}` is both an operation and its guard", both.name);
            return Err(table.blame("guards", Error::input(message, "Keep it in one list.")));
        }
        if !ids.insert(rule.id.clone()) {
            let message = format!("the id `{}` is used twice", rule.id);
            return Err(
                table.blame("id", Error::input(message, "Give each rule an id of its own."))
            );
        }
        Ok(rule)
    };
    tables.into_iter().map(read_one).collect()
}

fn symbol(text: String) -> Result<Symbol> {
    match text.split_once('#').map(|(file, name)| (file.trim(), name.trim())) {
        Some((file, name)) if !name.split('.').any(str::is_empty) => {
            Ok(Symbol { file: project_path(file.into())?, name: name.into() })
        }
        _ => {
            let remedy =
                "Write FILE#NAME, as in `src/db.ts#deleteInvoice` or `app/db.py#Store.delete`.";
            Err(Error::input(format!("`{text}` names no symbol"), remedy))
        }
    }
}
