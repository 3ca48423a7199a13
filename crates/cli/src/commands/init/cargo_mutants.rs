//! cargo-mutants's config, key by key.

use incisor_model::Globs;
use incisor_project::Ecosystem;
use serde_json::Value;

use super::globs;
use super::import::{Import, NO_EQUIVALENT};

pub fn read(import: &mut Import, key: &str, value: &Value, config: &Value) {
    let pass =
        |import: &mut Import, args: &[&str]| import.set_for_all_languages("runner-args", args);
    let lists = ["additional_cargo_args", "additional_cargo_test_args"].map(|it| &config[it]);
    // Without `test_tool` its arguments are meant for `cargo test`, also beside a config of nextest.
    let has_args =
        ["additional_cargo_args", "additional_cargo_test_args", "profile"].contains(&key);
    if has_args
        && config.get("test_tool").is_none()
        && import.has_nextest_config
        && !import.settings.contains_key("runner")
    {
        import.set("runner", "cargo");
    }
    match key {
        "examine_globs" | "exclude_globs" => import.each(value, |import, pattern| {
            let glob = vec![globs::anywhere(pattern, Ecosystem::Rust)];
            // Its globs are read as ours are.
            let theirs = Globs::new(&glob).unwrap_or_default();
            let means = |path: &str| theirs.covers(path);
            if key == "examine_globs" {
                import.include(glob, means)
            } else {
                import.exclude(glob, means)
            }
        }),
        "test_tool" => import.set("runner", value.clone()),
        "additional_cargo_args" | "additional_cargo_test_args" => {
            import.set_for_all_languages("runner-args", value.clone());
        }
        "features" => import.each(value, |to, it| pass(to, &["--features", it])),
        "test_package" => import.each(value, |to, it| pass(to, &["--package", it])),
        "profile" => {
            let flag =
                if config["test_tool"] == "nextest" { "--cargo-profile" } else { "--profile" };
            import.each(value, |to, it| pass(to, &[flag, it]));
        }
        "all_features" | "no_default_features" | "test_workspace" if *value == true => {
            let flag = format!("--{}", key.trim_start_matches("test_").replace('_', "-"));
            // Cargo refuses a flag that is given twice.
            if !lists.iter().filter_map(|it| it.as_array()).flatten().any(|it| *it == *flag) {
                pass(import, &[&flag]);
            }
        }
        "all_features" | "no_default_features" if *value == false => {}
        "timeout_multiplier" => import.set("timeout-factor", value.clone()),
        "minimum_test_timeout" => import.set("timeout", value.clone()),
        _ => import.leave(NO_EQUIVALENT),
    }
}
