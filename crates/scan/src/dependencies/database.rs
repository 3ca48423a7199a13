//! Reads advisories from folders and zip files, keeping those about the packages at hand.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;
use zip::ZipArchive;

use super::advisory::{Advisory, Key};
use super::ecosystem::Ecosystem;
use super::lockfile::Package;
use crate::located::Node;

pub const MAX_ADVISORY_BYTES: u64 = 64 << 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

#[derive(Default)]
pub struct Database {
    pub advisories: Vec<Advisory>,
    /// The ecosystems about which silence means something.
    pub covered: BTreeSet<Ecosystem>,
    pub read: usize,
    pub problems: Vec<String>,
    /// For each record that spans ecosystems, those of them that we know.
    shared: Vec<Ecosystem>,
}

impl Database {
    pub fn load(places: &[PathBuf], packages: &[Package]) -> Self {
        let wanted: HashSet<Key> = packages.iter().map(Package::key).collect();
        let mut files = Vec::new();
        let mut problems = Vec::new();
        let mut seen = HashSet::new();
        for place in places {
            list(place, &mut files, &mut seen, &mut problems);
        }
        let parts = files.par_iter().map(|path| {
            Self::of_file(path, &wanted).unwrap_or_else(|why| Self::failed(path.display(), &why))
        });
        let mut all =
            Self { problems, ..Self::default() }.join(parts.reduce(Self::default, Self::join));
        // One ecosystem's export holds a few records that touch another too. That is no cover.
        let is_main =
            |it: &Ecosystem| all.shared.iter().filter(|&of| of == it).count() * 2 > all.read;
        all.covered.extend(Ecosystem::ALL.into_iter().filter(is_main));
        all
    }

    fn failed(origin: impl std::fmt::Display, why: &str) -> Self {
        let problem = format!("{origin}: cannot read the advisories: {why}; fetch them again");
        Self { problems: vec![problem], ..Self::default() }
    }

    fn join(mut self, mut other: Self) -> Self {
        self.advisories.append(&mut other.advisories);
        self.covered.append(&mut other.covered);
        self.problems.append(&mut other.problems);
        self.shared.append(&mut other.shared);
        self.read += other.read;
        self
    }

    fn of_file(path: &Path, wanted: &HashSet<Key>) -> Result<Self, String> {
        if format_of(path) != Some(Format::Zip) {
            let bytes = fs::read(path).map_err(|error| error.to_string())?;
            return Ok(Self::of_records(parse(path, &bytes)?, wanted));
        }
        if is_foreign_export(path, wanted) {
            return Ok(Self::default());
        }
        let bytes = fs::read(path).map_err(|error| error.to_string())?;
        let archive = Archive::new(Cursor::new(&bytes)).map_err(|error| error.to_string())?;
        let read = |archive: &mut Archive, index| match read_member(archive, index) {
            Ok(records) => Self::of_records(records, wanted),
            Err(why) => Self::failed(path.display(), &why),
        };
        let parts = (0..archive.len()).into_par_iter().map_with(archive, read);
        Ok(parts.reduce(Self::default, Self::join))
    }

    fn of_records(records: Vec<Advisory>, wanted: &HashSet<Key>) -> Self {
        let mut part = Self { read: records.len(), ..Self::default() };
        for record in records {
            let ecosystems: BTreeSet<_> = record.ecosystems().collect();
            let known = ecosystems.iter().filter_map(|name| Ecosystem::parse(name));
            match ecosystems.len() {
                1 => part.covered.extend(known),
                _ => part.shared.extend(known),
            }
            if record.affected.iter().filter_map(|it| it.key()).any(|key| wanted.contains(&key)) {
                part.advisories.push(record);
            }
        }
        part
    }
}

#[derive(PartialEq)]
enum Format {
    Json,
    Yaml,
    Zip,
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "json" => Some(Format::Json),
        "yaml" | "yml" => Some(Format::Yaml),
        "zip" => Some(Format::Zip),
        _ => None,
    }
}

/// Links are followed, each folder once. Hidden entries, such as `.git`, are left out.
fn list(
    path: &Path,
    files: &mut Vec<PathBuf>,
    seen: &mut HashSet<PathBuf>,
    problems: &mut Vec<String>,
) {
    if !path.is_dir() {
        return files.push(path.to_owned());
    }
    if path.canonicalize().is_ok_and(|real| !seen.insert(real)) {
        return;
    }
    let entries = fs::read_dir(path).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.unwrap_or_else(|error| {
        problems.push(format!("{}: {error}", path.display()));
        Vec::new()
    });
    entries.sort();
    for entry in entries {
        let is_hidden = entry.file_name().is_some_and(is_hidden);
        if !is_hidden && (format_of(&entry).is_some() || entry.is_dir()) {
            list(&entry, files, seen, problems);
        }
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether it is `ECOSYSTEM/all.zip`, for an ecosystem that no lockfile uses.
fn is_foreign_export(path: &Path, wanted: &HashSet<Key>) -> bool {
    let check = || {
        let folder = path.parent().filter(|_| path.ends_with("all.zip"))?.file_name()?.to_str()?;
        if let Some(ecosystem) = Ecosystem::parse(folder) {
            return Some(wanted.iter().all(|(of, _)| *of != ecosystem));
        }
        // Any folder may hold an all.zip: it is an ecosystem's if the records say so.
        let mut archive = ZipArchive::new(File::open(path).ok()?).ok()?;
        let first = read_member(&mut archive, 0).ok()?.pop()?;
        Some(first.ecosystems().any(|it| it == folder || it.split(':').next() == Some(folder)))
    };
    check().unwrap_or(false)
}

fn read_member(
    archive: &mut ZipArchive<impl Read + std::io::Seek>,
    index: usize,
) -> Result<Vec<Advisory>, String> {
    let name = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default();
    let path = PathBuf::from(name.replace('\\', "/").trim_start_matches("./"));
    let failed = |why: String| format!("{}: {why}", path.display());
    match format_of(&path).filter(|_| !path.iter().any(is_hidden)) {
        None => return Ok(Vec::new()),
        Some(Format::Zip) => return Err(failed("a zip inside a zip must be unpacked".into())),
        Some(_) => {}
    }
    let member = archive.by_index(index).map_err(|error| failed(error.to_string()))?;
    let mut bytes = Vec::with_capacity(member.size().min(MAX_ADVISORY_BYTES) as usize);
    let read = member.take(MAX_ADVISORY_BYTES).read_to_end(&mut bytes);
    read.map_err(|error| failed(error.to_string()))?;
    parse(&path, &bytes).map_err(failed)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Advisory>, String> {
    let text = incisor_model::plain_text(bytes.to_vec());
    let document = if format_of(path) == Some(Format::Yaml) {
        let documents =
            Node::yaml(&text).map_err(|it| format!("line {}: {}", it.line, it.message))?;
        if documents.is_empty() {
            return Err("the file is empty".into());
        }
        documents.into_iter().map(Node::into_json).collect()
    } else if let Ok(record) = serde_json::from_str(&text) {
        return Ok(vec![record]);
    } else {
        serde_json::from_str(&text).map_err(|error| error.to_string())?
    };
    records(document)
}

/// A file may hold a list, or a saved reply of the API. Databases keep other files too.
fn records(mut document: Value) -> Result<Vec<Advisory>, String> {
    if let Some(list) = document.get_mut("vulns") {
        return records(list.take());
    }
    match document {
        Value::Array(items) => {
            let lists: Result<Vec<_>, _> = items.into_iter().map(records).collect();
            Ok(lists?.into_iter().flatten().collect())
        }
        _ if ["id", "affected"].iter().any(|key| document.get(key).is_some()) => {
            serde_json::from_value(document).map(|it| vec![it]).map_err(|error| error.to_string())
        }
        _ => Ok(Vec::new()),
    }
}
