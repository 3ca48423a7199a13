//! Judges the CSP, HSTS, CORS and cookie settings that a project spells out.

mod code;
mod csp;
mod hosting;
mod issue;
mod servers;
#[cfg(test)]
mod tests;
mod values;

use std::sync::LazyLock;

use incisor_model::Finding;
use rayon::prelude::*;
use regex::Regex;

use crate::{About, Detection, Detector, Sources, State};
use issue::Issue;

/// Code whose lines are longer on average is minified, and holds no settings of the project.
const MINIFIED_LINE: usize = 1000;

/// No file without one of these is parsed.
static CLUE: LazyLock<Regex> = LazyLock::new(|| {
    let clues = [
        r"content[-_]?security|strict[-_]?transport|hsts|helmet|(script|default)[-_]?src",
        r#"(allow|supports)[-_]credentials|\bcredentials["']?\s*(:\s*[a-z]|[,}])"#,
        r"set[-_]?(signed_)?cookie|\.cookie\s*\(|cookie(s|store)[()\s]*\.set\b|\bcookie(options)?\s*:",
        r#"cookie_secure|httponly|-session["']|/session["']|sessionmiddleware"#,
    ];
    Regex::new(&format!("(?i-u){}", clues.join("|"))).unwrap()
});
static FOR_DEVELOPMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(^|[/._-])(dev|devel|development|local|debug|test|testing|ci)([._-][^/]*)?$")
        .unwrap()
});
static FOR_SETTINGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)settings|conf|server|caddy|nginx|env").unwrap());

pub fn detector(about: About) -> Box<dyn Detector> {
    Box::new(Headers(about))
}

struct Headers(About);

impl Detector for Headers {
    fn about(&self) -> &About {
        &self.0
    }

    fn run(&self, sources: &Sources) -> Detection {
        let files = sources.matching(&self.0.files);
        if files.is_empty() {
            return Detection::new(State::NotApplicable);
        }
        let results: Vec<_> = files.par_iter().map(|path| issues(sources, path)).collect();
        let mut detection = Detection::new(State::Ran);
        let mut problems = Vec::new();
        for (path, result) in files.iter().zip(results) {
            let Ok(mut issues) = result.map_err(|problem| problems.push(problem)) else { continue };
            issues.sort_by_key(|it| (it.line, it.kind));
            issues.dedup_by_key(|it| (it.line, it.kind));
            detection.files_scanned += 1;
            detection.findings.extend(issues.into_iter().map(|issue| Finding {
                severity: issue.severity,
                subject: Some(issue.kind.into()),
                resolution: issue.resolution.into(),
                ..self.0.finding(path, issue.line, issue.text)
            }));
        }
        if !problems.is_empty() {
            detection.state = State::Unreliable(problems.join("; "));
        }
        detection
    }
}

fn issues(sources: &Sources, path: &str) -> Result<Vec<Issue>, String> {
    let text = sources.text(path)?;
    if sources.is_helper(path)
        || !CLUE.is_match(text)
        || FOR_DEVELOPMENT.is_match(path) && FOR_SETTINGS.is_match(path)
    {
        return Ok(Vec::new());
    }
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let headers = match name.rsplit('.').next().unwrap_or_default() {
        "js" | "mjs" if text.len() > MINIFIED_LINE * text.lines().count() => Vec::new(),
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "py" => {
            return code::issues(sources, path, text);
        }
        format @ ("json" | "toml" | "yaml" | "yml") => {
            hosting::in_document(format, text).map_err(|flaw| flaw.in_file(path))?
        }
        "html" | "htm" | "ejs" | "hbs" | "njk" | "jinja" | "vue" | "svelte" | "astro" => {
            hosting::in_html(text)
        }
        "_headers" => hosting::in_headers_file(text),
        _ if name.contains("caddyfile") => servers::in_caddyfile(text),
        // Both servers use `.conf`, and neither has the other's directives.
        _ => servers::in_nginx(text).into_iter().chain(servers::in_apache(text)).collect(),
    };
    Ok(values::judge(&headers))
}
