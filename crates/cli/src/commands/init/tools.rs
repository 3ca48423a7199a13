//! Finds and parses the configs of Stryker, mutmut and cargo-mutants.

use std::path::Path;

use incisor_model::Result;
use incisor_project::Ecosystem;
use serde_json::{Map, Value};

use super::import::Import;
use super::{cargo_mutants, malformed, mutmut, read, stryker};

/// Takes one key, given its value and the whole config.
type Reader = fn(&mut Import, &str, &Value, &Value);

pub fn take_over(root: &Path) -> Result<Import> {
    let stems = ["stryker.conf", ".stryker.conf", "stryker.config", ".stryker.config"];
    let names = stems.map(|stem| ["json", "js", "mjs", "cjs"].map(|end| format!("{stem}.{end}")));
    let mut strykers: Vec<_> = names.iter().flatten().map(|it| (it.as_str(), "")).collect();
    strykers.push(("package.json", "/stryker"));
    let tools: [(_, _, Reader); 3] = [
        (Ecosystem::JavaScript, strykers, stryker::read),
        (
            Ecosystem::Python,
            vec![("pyproject.toml", "/tool/mutmut"), ("setup.cfg", "/mutmut")],
            mutmut::read,
        ),
        (Ecosystem::Rust, vec![(".cargo/mutants.toml", "")], cargo_mutants::read),
    ];
    let mut import = Import::new(root)?;
    if let Some(text) = read(root, "package.json")? {
        import.scripts = parse("package.json", &text)?.get("scripts").cloned().unwrap_or_default();
    }
    for (ecosystem, places, reader) in tools {
        let mut is_read = false;
        for (name, pointer) in places {
            let Some(text) = read(root, name)? else { continue };
            let document = parse(name, &text)?;
            let Some(config) = document.pointer(pointer) else { continue };
            import.origin = name.into();
            match config.as_object() {
                _ if is_read => import.leave("another config of this tool comes first"),
                None => import.leave("not a literal object, and configs are never run"),
                Some(table) => {
                    import.begin(ecosystem);
                    walk(&mut import, &format!("{name}: "), "", table, config, reader);
                }
            }
            is_read = true;
        }
    }
    import.finish();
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

#[cfg(test)]
mod tests {
    use incisor_model::Globs;
    use serde_json::json;

    use super::*;

    /// A project of these files. Each has one line of code, unless a text is given after a `=`.
    fn import(files: &[&str]) -> Import {
        let root = tempfile::tempdir().unwrap();
        for file in files {
            let (name, text) = file.split_once('=').unwrap_or((file, "x"));
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        take_over(root.path()).unwrap()
    }

    /// The files that are mutated, and what was not taken over.
    fn mutated(config: &str, files: &str) -> (String, String) {
        let files: Vec<&str> = files.split(' ').collect();
        let import = import(&[&[config], &files[..]].concat());
        let [include, exclude] = ["include", "exclude"].map(|key| {
            let list = import.settings.get(key).cloned().unwrap_or(json!([]));
            serde_json::from_value::<Globs>(list).unwrap()
        });
        let is_mutated =
            |it: &&str| (include.is_empty() || include.covers(it)) && !exclude.covers(it);
        (Vec::from_iter(files.into_iter().filter(is_mutated)).join(" "), import.left.join("\n"))
    }

    #[test]
    fn patterns_choose_the_files_that_they_chose_for_the_other_tool() {
        let stryker = |list: &str| format!("stryker.conf.json={{\"mutate\": [{list}]}}");
        let mutmut = |line: &str| format!("setup.cfg=[mutmut]\n{line}");
        for (config, files, expected) in [
            (stryker(r#""*.js""#), "a.js src/b.js", "a.js"),
            (stryker(r#""src/**", "!src/in*""#), "src/in.js src/inner/a.js", "src/inner/a.js"),
            (stryker(r#""src/!(*.+(s|S)pec).@(js|ts)""#), "src/a.ts src/b.jsx", "src/a.ts"),
            (mutmut("paths_to_mutate=app/"), "app/a.py lib/app/b.py", "app/a.py"),
            (mutmut("do_not_mutate=app/*_old.py"), "app/x/a_old.py app/a.py", "app/a.py"),
            (mutmut("do_not_mutate=a*z.py"), "az.py ab/c/z.py b/az.py", "b/az.py"),
            (mutmut("do_not_mutate=*/old/*"), "a/old/b/c.py old/a.py", "old/a.py"),
            (
                ".cargo/mutants.toml=exclude_globs=['src/*']".into(),
                "src/a.rs src/b/c.rs",
                "src/b/c.rs",
            ),
        ] {
            assert_eq!(mutated(&config, files), (expected.into(), String::new()), "{config}");
        }
    }

    #[test]
    fn a_pattern_that_cannot_be_kept_is_named_and_takes_no_file_out_of_the_score() {
        for (list, said) in [
            (r#""src/**", "!src/old/**", "src/old/a.js""#, "would also leave out src/old/a.js"),
            (r#""src/**", "!src/old""#, "would also leave out src/old/a.js"),
            (r#""src/b.js", "src/old/a.js:1-5""#, "the whole file is mutated"),
            (r#""src/**/!(a).js""#, "also takes src/old/a.js"),
        ] {
            let config = format!("stryker.conf.json={{\"mutate\": [{list}]}}");
            let (files, left) = mutated(&config, "src/b.js src/old/a.js");
            assert!(files == "src/b.js src/old/a.js" && left.contains(said), "{files}\n{left}");
        }
    }

    #[test]
    fn cargos_flags_come_once_and_before_those_of_the_test_programs() {
        let config = ".cargo/mutants.toml=additional_cargo_test_args = ['--all-features', '--', '--skip', 'a']
            features = ['tax']\nall_features = true\ntest_tool = 'nextest'\nprofile = 'fast'";
        let settings = import(&[config]).settings;
        let args = "--all-features --features tax --cargo-profile fast -- --skip a";
        assert_eq!(settings["runner-args"], Value::from_iter(args.split(' ')));
        assert_eq!(settings["runner"], "nextest");

        let config = ".cargo/mutants.toml=additional_cargo_test_args = ['--doc']";
        assert_eq!(import(&[config, ".config/nextest.toml="]).settings["runner"], "cargo");
    }

    #[test]
    fn a_runners_config_is_written_only_if_the_test_script_names_none() {
        let config =
            r#"stryker.conf.json={"testRunner": "vitest", "vitest": {"configFile": "a.js"}}"#;
        for (scripts, is_written, is_left) in [
            (r#""test": "eslint -c b.js && vitest", "e2e": "vitest -c b.js""#, true, false),
            (r#""test": "vitest run --config=./a.js""#, false, false),
            (r#""test": "run-s test:*", "test:unit": "vitest -c a.js""#, false, false),
            (r#""test": "npm run unit -- --config b.js", "unit": "vitest""#, false, true),
        ] {
            let import = import(&[config, &format!("package.json={{\"scripts\": {{{scripts}}}}}")]);
            let found = (import.settings.contains_key("runner-args"), !import.left.is_empty());
            assert_eq!(found, (is_written, is_left), "{scripts}");
        }
    }

    #[test]
    fn one_tools_settings_do_not_reach_into_another_language() {
        let import = import(&[
            r#"stryker.conf.json={"mutate": ["web/*.js"]}"#,
            ".cargo/mutants.toml=features = ['tax']",
            "package.json={}",
            "Cargo.toml=",
            "web/a.js",
            "src/lib.rs",
        ]);
        assert_eq!(import.settings["include"], json!(["web/*.js", "*.rs"]));
        assert!(import.left[0].contains("`runner-args` would apply"), "{:?}", import.left);
    }
}
