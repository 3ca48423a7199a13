//! Reads lists of fixes: ours, and the files of the OpenSSF CVE Benchmark.

use std::path::{Path, PathBuf};

use incisor_host::objects::is_id;
use incisor_model::{Error, Result, tidy_path};
use incisor_scan::stored::Format;
use incisor_scan::taxonomy::{OTHER_CLASS, Taxonomy};
use serde::Deserialize;
use serde_json::Value;

use super::canonical::{or_default, weaknesses};
use super::read::{children, is_confined};
use super::store::check_id;
use super::{Fix, Lines};
use crate::signs;

const FORMAT: Format = Format {
    what: "a list of fixes",
    remedy: r#"Write it like this: [{"id": "a", "repo": "owner/name", "fix_sha": "0123abc", "file": "index.js", "cwe": "CWE-22"}]"#,
    version: 1,
};
const BENCHMARK: &str = "OpenSSF CVE Benchmark";

#[derive(Deserialize)]
struct Entry {
    id: Option<String>,
    #[serde(alias = "repository")]
    repo: Option<String>,
    fix_sha: String,
    file: Option<String>,
    #[serde(default, alias = "lines", deserialize_with = "or_default")]
    before_line_ranges: Vec<Lines>,
    class: Option<String>,
    #[serde(default, deserialize_with = "weaknesses")]
    cwe: Vec<u32>,
    #[serde(alias = "why")]
    kind: Option<String>,
    labelled_by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    #[serde(rename = "CVE")]
    id: String,
    repository: Option<String>,
    #[serde(default)]
    pre_patch: Patch,
    #[serde(default)]
    post_patch: Patch,
    #[serde(default, rename = "CWEs", deserialize_with = "weaknesses")]
    cwe: Vec<u32>,
}

#[derive(Default, Deserialize)]
struct Patch {
    commit: Option<String>,
    #[serde(default)]
    weaknesses: Vec<Weakness>,
}

#[derive(Deserialize)]
struct Weakness {
    location: Location,
    explanation: Option<String>,
}

#[derive(Deserialize)]
struct Location {
    file: String,
    line: u32,
}

/// From a file, or from each `.json` file of a folder or of its `CVEs/`. An unfinished case of the
/// benchmark has an empty `commit`.
pub fn read(path: &Path, taxonomy: &Taxonomy) -> Result<Vec<Fix>> {
    let mut fixes: Vec<Fix> = Vec::new();
    for file in files(path)? {
        let entries = match FORMAT.read(&file)? {
            Value::Array(all) => all,
            one => vec![one],
        };
        for (number, entry) in (1..).zip(entries) {
            let fail = |why: String| {
                Error::input(format!("{}: entry {number}: {why}", file.display()), FORMAT.remedy)
            };
            let fix = convert(entry, taxonomy).map_err(fail)?;
            if let Some(id) = fix.id.as_ref().filter(|_| fixes.iter().any(|it| it.id == fix.id)) {
                return Err(fail(format!("the id `{id}` is listed twice")));
            }
            fixes.push(fix);
        }
    }
    if fixes.is_empty() {
        return Err(Error::input(format!("{}: it lists no fix", path.display()), FORMAT.remedy));
    }
    Ok(fixes)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(folder) = [path.join("CVEs"), path.into()].into_iter().find(|it| it.is_dir()) else {
        return Ok(vec![path.into()]);
    };
    let mut files = children(&folder)?;
    files.retain(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
    Ok(files)
}

fn convert(entry: Value, taxonomy: &Taxonomy) -> std::result::Result<Fix, String> {
    let fix = match entry.get("CVE") {
        Some(_) => Case::deserialize(&entry).map(Fix::from),
        None => Entry::deserialize(&entry).map(Fix::from),
    };
    let mut fix = fix.map_err(|it| it.to_string())?;
    fix.id.as_deref().map(check_id).transpose()?;
    fix.file = fix.file.as_deref().map(tidy_path);
    let is_unfinished = entry.get("CVE").is_some() && fix.commit.is_empty();
    let mut commits = fix.before.iter().chain((!is_unfinished).then_some(&fix.commit));
    if let Some(commit) = commits.find(|it| !is_id(it)) {
        return Err(format!("`{commit}` is no commit's id"));
    } else if let Some(file) = fix.file.as_ref().filter(|it| !is_confined(it)) {
        return Err(format!("`{file}` is no path inside a repository"));
    } else if let Some((first, last)) = fix.lines.iter().find(|it| it.0 == 0 || it.0 > it.1) {
        return Err(format!("[{first}, {last}] is no range of lines, counted from 1"));
    } else if fix.file.is_none() && !fix.lines.is_empty() {
        return Err("it gives lines, and no `file`".into());
    }
    fix.class = match &*fix.class {
        "" => class_of(&fix, taxonomy),
        name => taxonomy.resolve(name).map_err(|it| it.message)?,
    };
    Ok(fix)
}

/// A list may give a defect's consequences as weaknesses too; then its words decide among them.
fn class_of(fix: &Fix, taxonomy: &Taxonomy) -> String {
    let class = |cwe: &u32| signs::class_of(*cwe, taxonomy);
    let told = signs::weakness(fix.why.as_deref().unwrap_or_default()).map(|it| class(&it));
    let told = told.filter(|it| fix.cwe.is_empty() || fix.cwe.iter().any(|cwe| class(cwe) == *it));
    let known = fix.cwe.iter().find(|it| taxonomy.class_of_cwe(**it).is_some());
    told.or_else(|| known.or(fix.cwe.first()).map(class)).unwrap_or(OTHER_CLASS.into())
}

impl From<Entry> for Fix {
    fn from(it: Entry) -> Self {
        Self {
            id: it.id,
            commit: it.fix_sha.trim().into(),
            class: it.class.unwrap_or_default(),
            file: it.file,
            lines: it.before_line_ranges,
            cwe: it.cwe,
            repo: it.repo,
            why: it.kind,
            labelled_by: it.labelled_by,
            ..Self::default()
        }
    }
}

/// A cell has one faulty file: that of the first weakness.
impl From<Case> for Fix {
    fn from(it: Case) -> Self {
        let all = &it.pre_patch.weaknesses;
        let file = all.first().map(|it| it.location.file.clone());
        let places = all.iter().map(|it| &it.location).filter(|it| Some(&it.file) == file.as_ref());
        Self {
            id: Some(it.id),
            commit: it.post_patch.commit.unwrap_or_default(),
            lines: places.filter(|it| it.line > 0).map(|it| (it.line, it.line)).collect(),
            why: all.first().and_then(|it| it.explanation.clone()),
            before: it.pre_patch.commit,
            file,
            cwe: it.cwe,
            repo: it.repository,
            labelled_by: Some(BENCHMARK.into()),
            ..Self::default()
        }
    }
}
