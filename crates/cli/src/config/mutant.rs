//! The `[[mutant]]` tables.

use std::collections::HashSet;

use incisor_lab::Declaration;
use incisor_model::{Error, Result, tidy_path};

use super::table::Table;

pub fn read(tables: Vec<Table>) -> Result<Vec<Declaration>> {
    let mut ids = HashSet::new();
    let read_one = |table: Table| {
        let id = table.value("id", text)?;
        let file = table.value("file", project_path)?;
        let find = table.value("find", text)?;
        let replace = table.value("replace", Ok::<String, _>)?;
        let optional = Declaration {
            description: table.value("description", Ok)?,
            tests: table.list("tests", project_path)?,
            killed_by: table.value("killed-by", text)?,
            fails_with: table.value("fails-with", text)?,
            ..Declaration::default()
        };
        // A misspelt key explains a missing one, so it is reported first.
        table.finish()?;
        let declaration = Declaration {
            id: table.required("id", id)?,
            file: table.required("file", file)?,
            find: table.required("find", find)?,
            replace: table.required("replace", replace)?,
            ..optional
        };
        if declaration.find == declaration.replace {
            let error =
                Error::input("`replace` is the same as `find`", "Write the defect into `replace`.");
            return Err(table.blame("replace", error));
        }
        if !ids.insert(declaration.id.clone()) {
            let message = format!("the id `{}` is used twice", declaration.id);
            return Err(
                table.blame("id", Error::input(message, "Give each mutant an id of its own."))
            );
        }
        Ok(declaration)
    };
    tables.into_iter().map(read_one).collect()
}

fn text(text: String) -> Result<String> {
    if text.is_empty() {
        return Err(Error::input("the text is empty", "Write some, or remove the key."));
    }
    Ok(text)
}

/// From the root, with `/`, and inside the project: an edit must never land outside the copy.
pub fn project_path(path: String) -> Result<String> {
    let tidy = tidy_path(&path);
    if tidy.is_empty() || tidy.starts_with('/') || tidy.split('/').any(|part| part == "..") {
        let remedy = "Write the path from the folder of incisor.toml, without `..`.";
        return Err(Error::input(format!("`{path}` is not a path inside the project"), remedy));
    }
    Ok(tidy)
}
