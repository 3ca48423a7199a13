//! A path argument: a file, folder or glob, perhaps with line ranges.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};

use incisor_model::{Error, Globs, Location, Result};
use incisor_project::path::below;

/// No ranges means the whole file.
#[derive(Debug, Clone, Default)]
pub struct Lines(Vec<RangeInclusive<u32>>);

impl Lines {
    pub fn is_whole_file(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every line of `location` was asked for.
    pub fn hold(&self, location: Location) -> bool {
        let asked_for = |line| self.0.iter().any(|range| range.contains(&line));
        self.is_whole_file() || (location.start.line..=location.end.line).all(asked_for)
    }

    pub fn add(&mut self, other: &Self) {
        if self.is_whole_file() || other.is_whole_file() {
            self.0.clear();
        } else {
            self.0.extend_from_slice(&other.0);
        }
    }

    /// Reads `7`, `7-9`, `7-9,20-30`, and `7:12` as incisor prints a place.
    fn parse(text: &str) -> Option<Self> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let line = |place: &str| place.split(':').next()?.parse::<u32>().ok();
            let (first, last) = (line(first)?, line(last)?);
            (1 <= first && first <= last).then_some(first..=last)
        };
        text.split(',').map(range).collect::<Option<_>>().map(Self)
    }
}

enum Shape {
    File,
    Folder,
    Glob(Globs),
}

pub struct PathArgument {
    pub typed: String,
    pub lines: Lines,
    /// From the project root.
    path: String,
    shape: Shape,
}

impl PathArgument {
    pub fn parse(typed: &str, root: &Path, cwd: &Path) -> Result<Self> {
        let fail = |what: &str, remedy: &str| Error::input(format!("{typed}: {what}"), remedy);
        let slashed = typed.replace('\\', "/");
        let (name, lines) = match split_lines(&slashed) {
            Some((name, lines)) if !cwd.join(&slashed).exists() => {
                let remedy = "Write PATH:LINE or PATH:FIRST-LAST. Lines count from 1.";
                (name, Lines::parse(lines).ok_or_else(|| fail("not a range of lines", remedy))?)
            }
            _ => (&*slashed, Lines::default()),
        };

        let full = resolve(&cwd.join(name));
        let Ok(relative) = full.strip_prefix(root) else {
            let what = format!("outside the project at {}", root.display());
            return Err(fail(&what, "Run incisor in that path's project, or name it with -C DIR."));
        };
        let path = relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let shape = if full.is_dir() {
            Shape::Folder
        } else if full.exists() {
            Shape::File
        } else if name.contains(['*', '?', '[', '{']) {
            Shape::Glob(Globs::new(&[format!("./{path}")])?)
        } else {
            let remedy = format!("Paths start from the current folder, {}.", cwd.display());
            return Err(fail("no such file or folder", &remedy));
        };

        if let Some(furthest) = lines.0.iter().map(|range| *range.start() as usize).max() {
            if !matches!(shape, Shape::File) {
                return Err(fail("only a file has lines", "Name one file, or drop the range."));
            }
            // A file that cannot be read is reported later, as not measured.
            let length = super::read_source(root, &path).map_or(usize::MAX, |text| {
                text.replace("\r\n", "\n").split_terminator(['\n', '\r']).count()
            });
            if furthest > length {
                let what = format!("the file ends at line {length}");
                return Err(fail(&what, "Name lines that are in the file."));
            }
        }
        Ok(Self { typed: typed.to_owned(), lines, path, shape })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.shape, Shape::File)
    }

    pub fn is_glob(&self) -> bool {
        matches!(self.shape, Shape::Glob(_))
    }

    pub fn matches(&self, file: &str) -> bool {
        match &self.shape {
            Shape::File => file == self.path,
            Shape::Folder => below(file, &self.path).is_some(),
            Shape::Glob(glob) => glob.covers(file),
        }
    }
}

impl fmt::Display for PathArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.path.is_empty() { "." } else { &self.path })?;
        for (index, range) in self.lines.0.iter().enumerate() {
            write!(f, "{}{}-{}", if index == 0 { ':' } else { ',' }, range.start(), range.end())?;
        }
        Ok(())
    }
}

fn split_lines(text: &str) -> Option<(&str, &str)> {
    let name = text.trim_end_matches(|c: char| c.is_ascii_digit() || ":-,".contains(c));
    let colon = name.len() + text[name.len()..].find(':')?;
    Some((&text[..colon], &text[colon + 1..]))
}

/// Follows links as far as the path exists, which for a glob is up to its first wildcard.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut resolved, component| {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}
