//! Tells whether a project gives each worker a database, a port or a folder of its own.

use std::path::Path;

use incisor_host::WORKER_VARIABLE;
use incisor_model::Result;

use crate::code::code_in;

const COMMENT_STARTS: [&str; 5] = ["#", "//", "/*", "*", ";"];

/// It does if its code or its settings use the variable that numbers the workers.
pub(crate) fn tells_workers_apart(root: &Path) -> Result<bool> {
    let mut names = incisor_host::list_files(root)?;
    // These are usually ignored by git, and so not listed.
    names.extend([".env", ".env.local", ".env.test"].map(String::from));
    let uses_it =
        |name: &String| code_in(&root.join(name)).is_some_and(|code| code.lines().any(is_use));
    Ok(names.iter().any(uses_it))
}

fn is_use(line: &str) -> bool {
    line.split_once(WORKER_VARIABLE).is_some_and(|(before, after)| {
        // Our own notice, in a report that the project keeps, ends with the name.
        !(before.ends_with("through ")
            || after.starts_with(|it: char| it.is_alphanumeric() || it == '_')
            || COMMENT_STARTS.iter().any(|start| before.trim_start().starts_with(start))
            || [" # ", " // "].iter().any(|start| before.contains(start)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn talk_of_the_variable_is_no_use_of_it() {
        let project = tempfile::tempdir().unwrap();
        let with = |name: &str, text: &str| {
            std::fs::write(project.path().join(name), text).unwrap();
            tells_workers_apart(project.path()).unwrap()
        };
        assert!(!with("README.md", "Set INCISOR_WORKER."));
        assert!(!with("a.js", "// INCISOR_WORKER\nrun(); // INCISOR_WORKER\nenv.INCISOR_WORKERS"));
        assert!(!with("report.json", r#"["give each its own through INCISOR_WORKER."]"#));
        assert!(with("conftest.py", "db = 'test' + os.environ.get('INCISOR_WORKER', '')"));
    }

    #[test]
    fn a_comment_of_any_kind_or_a_longer_name_is_no_use() {
        for line in [
            "  # INCISOR_WORKER",
            "a = 1 # INCISOR_WORKER",
            " * INCISOR_WORKER",
            "INCISOR_WORKER_ID",
        ] {
            assert!(!is_use(line), "{line}");
        }
        assert!(is_use("port = 8000 + $INCISOR_WORKER # one each") && is_use("$INCISOR_WORKER"));
    }

    #[test]
    fn env_files_count_though_git_ignores_them() {
        for name in [".env", ".env.local", ".env.test"] {
            let project = tempfile::tempdir().unwrap();
            std::fs::write(project.path().join(".gitignore"), ".env*").unwrap();
            std::fs::write(project.path().join(name), "DB=app$INCISOR_WORKER").unwrap();
            assert!(tells_workers_apart(project.path()).unwrap(), "{name}");
        }
    }
}
