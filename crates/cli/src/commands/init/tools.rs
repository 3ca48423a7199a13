//! The configs of Stryker, mutmut and cargo-mutants, key by key.

use std::path::Path;

use incisor_model::Result;
use serde_json::{Map, Value};

use super::import::Import;
use super::{malformed, read};

const NO_EQUIVALENT: &str = "incisor has no such setting";

/// Takes one key, given its value and the whole config.
type Reader = fn(&mut Import, &str, &Value, &Value);

pub fn take_over(root: &Path) -> Result<Import> {
    let stems = ["stryker.conf", ".stryker.conf", "stryker.config", ".stryker.config"];
    let names = stems.map(|stem| ["json", "js", "mjs", "cjs"].map(|end| format!("{stem}.{end}")));
    let mut strykers: Vec<_> = names.iter().flatten().map(|it| (it.as_str(), "")).collect();
    strykers.push(("package.json", "/stryker"));
    let tools: [(Vec<(&str, &str)>, Reader); 3] = [
        (strykers, stryker),
        (vec![("pyproject.toml", "/tool/mutmut"), ("setup.cfg", "/mutmut")], mutmut),
        (vec![(".cargo/mutants.toml", "")], cargo_mutants),
    ];
    let mut import = Import::default();
    for (places, reader) in tools {
        let mut is_read = false;
        for (name, pointer) in places {
            let Some(text) = read(root, name)? else { continue };
            let document = parse(name, &text)?;
            let Some(config) = document.pointer(pointer) else { continue };
            import.origin = name.into();
            match config.as_object() {
                _ if is_read => import.leave("another config of this tool comes first"),
                None => import.leave("not a literal object, and configs are never run"),
                Some(table) => walk(&mut import, &format!("{name}: "), "", table, config, reader),
            }
            is_read = true;
        }
    }
    Ok(import)
}

fn walk(
    to: &mut Import,
    file: &str,
    at: &str,
    table: &Map<String, Value>,
    all: &Value,
    by: Reader,
) {
    for (key, value) in table.iter().filter(|it| it.0 != "$schema" && !it.0.ends_with("_comment")) {
        let key = format!("{at}{key}");
        to.origin = format!("{file}{key}");
        match value {
            Value::Object(inner) => walk(to, file, &format!("{key}."), inner, all, by),
            Value::Null => to.leave("null, or computed when the config runs"),
            _ => by(to, &key, value, all),
        }
    }
}

fn parse(name: &str, text: &str) -> Result<Value> {
    match name.rsplit('.').next() {
        Some("json") => serde_json::from_str(text).map_err(|error| malformed(name, error)),
        Some("toml") => toml::from_str(text).map_err(|error| malformed(name, error)),
        Some("cfg") => Ok(ini(text)),
        _ => incisor_syntax::exported_literal(text).map_err(|error| malformed(name, error.message)),
    }
}

/// As Python's configparser reads it: a line that is indented further continues a value.
fn ini(text: &str) -> Value {
    let mut document = Value::Object(Map::new());
    let (mut section, mut key, mut depth) = ("", String::new(), usize::MAX);
    for raw in text.lines() {
        let (line, indent) = (raw.trim(), raw.len() - raw.trim_start().len());
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if indent > depth {
            let known = document[section][&key].as_str().unwrap_or_default();
            document[section][&key] = format!("{known}\n{line}").trim().into();
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            (section, depth) = (name, usize::MAX);
        } else if let Some((name, value)) = line.split_once(['=', ':']) {
            (key, depth) = (name.trim().to_lowercase(), indent);
            document[section][&key] = value.trim().into();
        }
    }
    document
}

fn stryker(import: &mut Import, key: &str, value: &Value, config: &Value) {
    let by_command = config.get("testRunner").is_none_or(|it| it == "command");
    match key {
        "mutate" => import.each(value, |import, pattern| match pattern.strip_prefix('!') {
            Some(pattern) => import.glob("exclude", pattern),
            None => import.glob("include", pattern),
        }),
        "testRunner" if by_command && config["commandRunner"]["command"].is_null() => {
            import.set("command", "npm test");
        }
        "testRunner" if by_command => {}
        "testRunner" => import.set("runner", value.clone()),
        "commandRunner.command" if by_command => import.set("command", value.clone()),
        "buildCommand" => import.set("build", value.clone()),
        "thresholds.break" => import.set("break", value.clone()),
        "concurrency" | "maxConcurrentTestRunners" => import.set("jobs", value.clone()),
        "timeoutMS" => import.scaled("timeout", value, |it| it / 1000.0),
        "timeoutFactor" => import.set("timeout-factor", value.clone()),
        "dryRunTimeoutMinutes" => import.scaled("baseline-timeout", value, |it| it * 60.0),
        "mutator.excludedMutations" => {
            import.each(value, |import, name| import.set("exclude-operators", vec![name]));
        }
        "checkers" => import.each(value, |import, name| match name {
            "typescript" => import.set("typecheck", true),
            _ => import.leave(&format!("there is no checker {name}")),
        }),
        "jest.configFile" | "vitest.configFile" | "mochaOptions.config" => {
            import.each(value, |import, path| import.set("runner-args", vec!["--config", path]));
        }
        _ => import.leave(NO_EQUIVALENT),
    }
}

fn mutmut(import: &mut Import, key: &str, value: &Value, config: &Value) {
    let split = |separators: &[char]| match value.as_str() {
        Some(text) => text.split(separators).map(str::trim).filter(|it| !it.is_empty()).collect(),
        None => value.clone(),
    };
    let paths = split(&['\n', ',']);
    // In fnmatch a star crosses folders.
    let fnmatch = |it: &str| match it.strip_prefix('*') {
        Some(rest) if rest.starts_with(['/', '*']) => {
            format!("**/{}", rest.trim_start_matches(['/', '*']))
        }
        Some(_) => format!("**/{it}"),
        None => it.replace("/*.", "/**/*."),
    };
    match key {
        "paths_to_mutate" | "source_paths" if config.get("only_mutate").is_some() => {
            import.leave("only_mutate is taken instead");
        }
        "paths_to_mutate" | "source_paths" => import.each(&paths, |to, it| to.glob("include", it)),
        "only_mutate" => import.each(&paths, |to, it| to.glob("include", &fnmatch(it))),
        "do_not_mutate" => import.each(&paths, |to, it| to.glob("exclude", &fnmatch(it))),
        "paths_to_exclude" => import.each(&paths, |to, it| to.glob("exclude", &anywhere(it))),
        "pytest_add_cli_args" | "pytest_add_cli_args_test_selection" => {
            import.set("runner-args", split(&['\n']));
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
                        import.set("runner-args", rest);
                    }
                }
                _ => import.set("command", command),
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

fn cargo_mutants(import: &mut Import, key: &str, value: &Value, _: &Value) {
    match key {
        "examine_globs" => import.each(value, |to, it| to.glob("include", &anywhere(it))),
        "exclude_globs" => import.each(value, |to, it| to.glob("exclude", &anywhere(it))),
        "additional_cargo_args" | "additional_cargo_test_args" => {
            import.set("runner-args", value.clone());
        }
        "features" => import.each(value, |to, it| to.set("runner-args", vec!["--features", it])),
        "all_features" | "no_default_features" if *value == true => {
            import.set("runner-args", vec![format!("--{}", key.replace('_', "-"))]);
        }
        "all_features" | "no_default_features" if *value == false => {}
        "timeout_multiplier" => import.set("timeout-factor", value.clone()),
        "minimum_test_timeout" => import.set("timeout", value.clone()),
        _ => import.leave(NO_EQUIVALENT),
    }
}

/// A pattern without a slash names a file or folder at any depth.
fn anywhere(pattern: &str) -> String {
    if pattern.contains('/') { pattern.into() } else { format!("**/{pattern}") }
}
