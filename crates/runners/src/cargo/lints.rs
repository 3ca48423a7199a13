//! Tells which plain edits a denied lint may refuse. Behind a switch they build, since the original
//! code is still there to use every name.

use std::fs;
use std::path::Path;

use cargo_metadata::Metadata;
use incisor_protocol::Target;

use super::config;
use super::units::Units;

/// Lints that an edit can trip, by the start of their names.
const AT_STAKE: [&str; 9] = [
    "warnings",
    "unused",
    "dead_code",
    "unreachable_code",
    "unreachable_patterns",
    "unconditional_recursion",
    "unfulfilled_lint_expectations",
    "path_statements",
    "while_true",
];
/// Errors unless a project says otherwise.
pub(super) const DENIED_BY_DEFAULT: [&str; 3] =
    ["arithmetic_overflow", "overflowing_literals", "unconditional_panic"];

/// Whether the code, a manifest, cargo's config or the environment denies such a lint.
pub(super) fn are_denied(
    metadata: &Metadata,
    units: &Units,
    owner_dir: &Path,
    args: &[String],
) -> bool {
    let root = metadata.workspace_root.as_std_path();
    let configs = config::files(root).chain(config::files(owner_dir));
    let manifests = metadata.packages.iter().map(|package| package.manifest_path.clone().into());
    let files = configs.chain(manifests).chain([root.join("Cargo.toml")]);
    let variables =
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().ends_with("RUSTFLAGS"));
    let mut settings = (files.filter_map(|file| fs::read_to_string(file).ok()))
        .chain(variables.map(|(_, value)| value.to_string_lossy().into_owned()))
        .chain([args.join(" ")]);
    settings.any(|text| denies_in_settings(&text))
        || units.texts().any(|text| denies_in_code(&text))
}

fn denies_in_code(text: &str) -> bool {
    let mut lists = ["deny(", "forbid("].into_iter().flat_map(|level| text.split(level).skip(1));
    lists.any(|rest| names_one(rest.split(")]").next().unwrap_or(rest)))
}

/// Errs towards yes, which costs only time.
fn denies_in_settings(text: &str) -> bool {
    ["deny", "forbid", "-D", "-F"].iter().any(|level| text.contains(level))
        && names_one(&text.replace("-D", " ").replace("-F", " "))
}

fn names_one(text: &str) -> bool {
    let text = text.replace('-', "_");
    let mut words = text.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == ':'));
    words.any(|word| AT_STAKE.iter().any(|lint| word.starts_with(lint)))
}

/// One operator or truth value in place of another leaves every name in use.
pub(super) fn leaves_names_alone(target: &Target<'_>) -> bool {
    let mutation = &target.mutant.mutation;
    [&target.file.text[mutation.span.range()], &mutation.replacement].iter().all(|code| {
        let code = code.trim();
        ["true", "false"].contains(&code)
            || (!code.is_empty() && code.chars().all(|it| "+-*/%&|^<>=!".contains(it)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lints_that_an_edit_can_trip_make_a_project_strict() {
        assert!(denies_in_code("#![cfg_attr(test, deny(\n  missing_docs,\n  unused_mut))]"));
        assert!(!denies_in_code(
            "#![forbid(unsafe_code)] #![deny(clippy::unused_self)] #![allow(unused)]"
        ));
        assert!(
            denies_in_settings("-Dwarnings")
                && denies_in_settings("rustflags = ['-D', 'dead-code']")
        );
        assert!(!denies_in_settings("[lints.rust]\nunsafe_code = 'deny'"));
    }
}
