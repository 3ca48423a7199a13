//! mutmut's config, key by key.

use incisor_model::Globs;
use serde_json::Value;

use super::globs::{fnmatch, of_fnmatch, rooted};
use super::import::{Import, NO_EQUIVALENT};

pub fn read(import: &mut Import, key: &str, value: &Value, config: &Value) {
    let paths = lines(value, &['\n', ',']);
    let is_source = |path: &str| {
        let Some(folders) = config.get("source_paths").or(config.get("paths_to_mutate")) else {
            return true;
        };
        let folders = lines(folders, &['\n', ',']);
        let folders = folders.as_array().into_iter().flatten().filter_map(Value::as_str);
        Globs::new(&Vec::from_iter(folders.map(rooted))).is_ok_and(|it| it.covers(path))
    };
    match key {
        "paths_to_mutate" | "source_paths" if config.get("only_mutate").is_some() => {
            import.leave("only_mutate is taken instead");
        }
        "paths_to_mutate" | "source_paths" => import.each(&paths, |import, path| {
            let glob = vec![rooted(path)];
            let theirs = Globs::new(&glob).unwrap_or_default();
            import.include(glob, |path| theirs.covers(path));
        }),
        "only_mutate" => import.each(&paths, |import, pattern| {
            import.include(of_fnmatch(pattern), |path| fnmatch(pattern, path) && is_source(path));
        }),
        "do_not_mutate" => import.each(&paths, |import, pattern| {
            import.exclude(of_fnmatch(pattern), |path| fnmatch(pattern, path));
        }),
        // Each is compared with the name of every file and folder.
        "paths_to_exclude" => import.each(&paths, |import, name| {
            import.exclude(vec![name.into()], |path| path.split('/').any(|it| fnmatch(name, it)));
        }),
        "pytest_add_cli_args" | "pytest_add_cli_args_test_selection" => {
            import.set_for_all_languages("runner-args", lines(value, &['\n']));
        }
        "runner" => import.each(value, |import, command| {
            let words = shlex::split(command).unwrap_or_default();
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            match words.as_slice() {
                ["pytest", rest @ ..] | ["python" | "python3", "-m", "pytest", rest @ ..]
                    if !command.contains(['&', '|', ';', '$', '>']) =>
                {
                    import.set("runner", "pytest");
                    // incisor decides for itself when to stop.
                    let rest: Vec<&str> = rest.iter().copied().filter(|it| *it != "-x").collect();
                    if !rest.is_empty() {
                        import.set_for_all_languages("runner-args", rest);
                    }
                }
                _ => import.set_for_all_languages("command", command),
            }
        }),
        "test_time_multiplier" | "timeout_multiplier" => {
            import.scaled("timeout-factor", value, |it| it);
        }
        "test_time_base" | "timeout_constant" => import.scaled("timeout", value, |it| it),
        "also_copy" => import.leave("the whole project is copied"),
        _ => import.leave(NO_EQUIVALENT),
    }
}

/// `setup.cfg` has a list as one text.
fn lines(value: &Value, separators: &[char]) -> Value {
    match value.as_str() {
        Some(text) => text.split(separators).map(str::trim).filter(|it| !it.is_empty()).collect(),
        None => value.clone(),
    }
}
