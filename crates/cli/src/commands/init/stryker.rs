//! StrykerJS's config, key by key.

use incisor_model::{minimatch, tidy_path};
use incisor_project::Ecosystem;
use serde_json::Value;

use super::globs;
use super::import::{Import, NO_EQUIVALENT};

pub fn read(import: &mut Import, key: &str, value: &Value, config: &Value) {
    let by_command = config.get("testRunner").is_none_or(|it| it == "command");
    match key {
        "mutate" => files(import, value),
        "testRunner" if by_command && config["commandRunner"]["command"].is_null() => {
            import.set_for_all_languages("command", "npm test");
        }
        "testRunner" if by_command => {}
        "testRunner" => import.set("runner", value.clone()),
        "commandRunner.command" if by_command => {
            import.set_for_all_languages("command", value.clone());
        }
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
            match config["testRunner"].as_str().filter(|runner| key.starts_with(runner)) {
                Some(runner) => import.each(value, |to, path| runner_config(to, runner, path)),
                None => import.leave("`testRunner` names another runner"),
            }
        }
        _ => import.leave(NO_EQUIVALENT),
    }
}

/// Of Stryker's patterns, the last that matches a file decides.
fn files(import: &mut Import, list: &Value) {
    let patterns = list.as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut later: Vec<Pattern> = patterns.rev().map(Pattern::from).collect();
    import.each(list, |import, text| {
        later.pop();
        let pattern = Pattern::from(text);
        let glob = globs::of_files(&globs::without_groups(&pattern.glob), Ecosystem::JavaScript);
        let is_taken_back = |path: &str| later.iter().any(|it| !it.is_negated && it.matches(path));
        match (pattern.is_negated, pattern.has_lines) {
            (true, true) => import.leave(&format!("{text}: globs have no line ranges")),
            (true, false) => {
                import.exclude(vec![glob], |path| pattern.matches(path) && !is_taken_back(path));
            }
            (false, has_lines) => {
                import.include(vec![glob], |path| pattern.matches(path));
                if has_lines {
                    import.leave(&format!("the lines of {text}: the whole file is mutated"));
                }
            }
        }
    });
}

struct Pattern {
    glob: String,
    is_negated: bool,
    has_lines: bool,
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        let negated = text.strip_prefix('!').filter(|rest| !rest.starts_with('('));
        let text = negated.unwrap_or(text);
        let ranged = text.split_once(':').filter(|it| it.1.starts_with(char::is_numeric));
        Self {
            glob: tidy_path(ranged.map_or(text, |it| it.0)),
            is_negated: negated.is_some(),
            has_lines: ranged.is_some(),
        }
    }
}

impl Pattern {
    fn matches(&self, path: &str) -> bool {
        minimatch::matches(&self.glob, path)
    }
}

/// The runner gets the `test` script's arguments too, and takes only one config.
fn runner_config(import: &mut Import, runner: &str, path: &str) {
    let named = configs_in_test_script(&import.scripts, runner);
    if named.is_empty() {
        import.set_for_all_languages("runner-args", vec!["--config", path]);
    } else if named.contains(&tidy_path(path)) {
        import.taken.push(format!("{} by the `test` script, which names it", import.origin));
    } else {
        import.leave(&format!("the `test` script runs {runner} with {}", named.join(" and ")));
    }
}

/// What follows `--config` in the `test` script, and in each script that it names.
fn configs_in_test_script(scripts: &Value, runner: &str) -> Vec<String> {
    let mut unread: Vec<_> = scripts.as_object().into_iter().flatten().collect();
    let mut words = vec!["test"];
    let is_named = |words: &[&str], name: &str| words.iter().any(|it| minimatch::matches(it, name));
    while let Some(at) = unread.iter().position(|(name, _)| is_named(&words, name)) {
        let line = unread.remove(at).1.as_str().unwrap_or_default();
        let is_gap = |it: char| it.is_whitespace() || "='\";".contains(it);
        words.extend(line.split(is_gap).map(|word| word.trim_start_matches("npm:")));
        words.push("&&");
    }
    words.retain(|word| !word.is_empty());
    // Mocha's `-c` is for colours.
    let is_flag = |word: &str| word == "--config" || (word == "-c" && runner != "mocha");
    let mut named = Vec::new();
    for command in words.split(|word| ["&&", "||", "|"].contains(word)) {
        let start = command.iter().position(|word| word.contains(runner));
        // `npm run unit -- --config a.js` does not name the runner.
        let start = start.or_else(|| command.iter().position(|word| *word == "--"));
        let pairs = command[start.unwrap_or(command.len())..].windows(2);
        named.extend(pairs.filter(|pair| is_flag(pair[0])).map(|pair| tidy_path(pair[1])));
    }
    named
}
