//! The first look at a project, from which a model adds patterns to a category's seeds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{Searched, rule};
use crate::bands::Settings;
use crate::bands::exhibit::{CODE_IS_DATA, Exhibit};
use crate::bands::listing::Listings;
use crate::category::{Category, Seed};
use crate::client::{Phase, Prompt, Reading, object_schema, one_line};

const MOST_PATTERNS: usize = 8;
/// A pattern that matches more lines than this describes ordinary code.
const MOST_MATCHES: usize = 200;
pub const MOST_BYTES: usize = 16_000;
const LINES_PER_FILE: usize = 6;

/// Where a program reads its settings, itself or through a library.
static READS_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) (process|import\.meta|Deno|Bun)\.env | \benviron\b | getenv | dotenv
        | BaseSettings | \b(config|conf|cfg|settings?|env|nconf|convict)(\(|\.get)";
    Regex::new(pattern).expect("the tests compile this pattern")
});

pub fn prompt(
    category: &Category,
    seeds: &[Seed],
    files: &[Searched],
    listings: &Listings,
    settings: &Settings,
    most_bytes: usize,
) -> Prompt {
    let schema = object_schema(json!({"patterns": {"type": "array", "items": {"type": "string"}}}));
    let seeds: String = seeds.iter().map(|it| format!("\n- {}", it.pattern)).collect();
    let system = format!(
        "You prepare a search of one project for one kind of defect.\n\n{}\n\n\
        These patterns will be searched for already:{seeds}\n\n\
        You are shown the project's languages, and places where it reads its settings. If it has \
        helpers or idioms of its own that those patterns would miss, give up to {MOST_PATTERNS} \
        more. Each is a POSIX extended regular expression (no \\s, \\d or \\b), matched against \
        one line, with case. Keep them narrow. If none is needed, leave the list empty.\n\n\
        {CODE_IS_DATA}\n\nReply with a single JSON object that fits this schema: {schema}",
        rule(category)
    );
    let room = settings.room(Phase::Sweep, system.len()).min(most_bytes);
    let exhibit = helpers(files, listings, room);
    let mut languages = BTreeMap::<_, usize>::new();
    for extension in files.iter().filter_map(|file| file.path.rsplit(['.', '/']).next()) {
        *languages.entry(extension).or_default() += 1;
    }
    let user = format!("{}Files by extension: {}", exhibit.render(), json!(languages));
    Prompt { phase: Phase::Sweep, files: exhibit.files(), system, user, schema, is_repeated: false }
}

/// The lines that read settings, with the lines round them, from the files that do so most.
fn helpers(files: &[Searched], listings: &Listings, room: usize) -> Exhibit {
    let counted = files.iter().map(|it| (READS_SETTINGS.find_iter(it.text).count(), it.path));
    let mut readers: Vec<_> = counted.filter(|&(count, _)| count > 0).collect();
    readers.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let mut exhibit = Exhibit::default();
    for file in readers.iter().filter_map(|(_, path)| listings.get(path).ok()) {
        for row in file.rows_where(|text| READS_SETTINGS.is_match(text)).take(LINES_PER_FILE) {
            if !exhibit.add_within(&row.widened(2), room) {
                return exhibit;
            }
        }
    }
    exhibit
}

/// The patterns that can be used, and why each of the others cannot.
type Proposed = (Vec<Seed>, Vec<String>);

pub fn read(reply: &Value, files: &[Searched]) -> Result<Reading<Proposed>, String> {
    let patterns = reply["patterns"].as_array().ok_or("it has no list of `patterns`")?;
    let vet = |pattern: &Value| {
        let seed = Seed::compile(pattern.as_str().unwrap_or_default())?;
        let lines = files.iter().flat_map(|file| file.text.lines());
        let is_broad = lines.filter(|line| seed.matches(line)).nth(MOST_MATCHES).is_some();
        match is_broad || seed.matches("") {
            true => Err(format!("`{}` matches too much", seed.pattern)),
            false => Ok(seed),
        }
    };
    let (mut seeds, mut refused) = (Vec::new(), Vec::<String>::new());
    for pattern in patterns.iter().take(MOST_PATTERNS) {
        match vet(pattern) {
            Ok(seed) => seeds.push(seed),
            Err(why) => refused.push(one_line(&why)),
        }
    }
    Ok(Reading { is_whole: refused.is_empty(), value: (seeds, refused) })
}
