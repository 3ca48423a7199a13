//! Gathers `[mutate]` settings from other tools, and what became of each of theirs.

use std::path::Path;

use incisor_model::{Globs, Result};
use incisor_project::{Ecosystem, Files, Layout, Role};
use serde_json::{Map, Value};

use super::globs::extensions;
use crate::config::check_mutate;

pub const NO_EQUIVALENT: &str = "incisor has no such setting";

#[derive(Default)]
pub struct Import {
    pub settings: Map<String, Value>,
    pub taken: Vec<String>,
    pub left: Vec<String>,
    /// The file and key being read.
    pub origin: String,
    /// Those of the root's `package.json`.
    pub scripts: Value,
    pub has_nextest_config: bool,
    /// The languages that have a manifest or a runner here.
    used: Vec<Ecosystem>,
    /// Each glob is tried on these.
    sources: Vec<(String, Ecosystem)>,
    /// The last is being read.
    tools: Vec<Tool>,
}

struct Tool {
    file: String,
    ecosystem: Ecosystem,
    names_its_files: bool,
    /// Origin, key and value of the settings that wait until it is known which files are mutated.
    waiting: Vec<(String, &'static str, Value)>,
}

impl Import {
    pub fn new(root: &Path) -> Result<Self> {
        let files = Files::list(root)?;
        let layout = Layout::new(&files);
        let used = Vec::from_iter(Ecosystem::ALL.into_iter().filter(|&it| layout.uses(it)));
        let source = |path: &str| {
            let ecosystem = Ecosystem::of(path).filter(|_| layout.role(path) == Role::Source)?;
            Some((path.to_owned(), ecosystem))
        };
        let sources = files.all().filter_map(source).collect();
        let has_nextest_config = root.join(".config/nextest.toml").is_file();
        Ok(Self { sources, used, has_nextest_config, ..Self::default() })
    }

    /// Starts on the config that `origin` names.
    pub fn begin(&mut self, ecosystem: Ecosystem) {
        let file = self.origin.clone();
        self.tools.push(Tool { file, ecosystem, names_its_files: false, waiting: Vec::new() });
    }

    pub fn leave(&mut self, why: &str) {
        self.left.push(format!("{} ({why})", self.origin));
    }

    /// Takes a value only if incisor's own reader accepts the result. Lists grow.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        let mut settings = self.settings.clone();
        match (settings.get_mut(key), &value) {
            (Some(Value::Array(known)), Value::Array(more)) => known.extend(more.clone()),
            (Some(_), _) => return self.leave(&format!("`{key}` is set already")),
            (None, _) => drop(settings.insert(key.into(), value.clone())),
        }
        let checked = toml::to_string(&settings)
            .map_err(|_| "not a literal value".to_owned())
            .and_then(|text| check_mutate(&text).map_err(|error| error.remedy));
        match checked {
            Ok(()) => {
                self.settings = settings;
                self.taken.push(format!("{} as {key} = {value}", self.origin));
            }
            Err(why) => self.leave(&format!("{value}: {why}")),
        }
    }

    /// Calls `take` with the text, or with each text of a list.
    pub fn each(&mut self, value: &Value, mut take: impl FnMut(&mut Self, &str)) {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match item.as_str() {
                Some(text) => take(self, text),
                None => self.leave("not literal text"),
            }
        }
    }

    /// For a key that every runner obeys, though the other tool meant it for its own language.
    pub fn set_for_all_languages(&mut self, key: &'static str, value: impl Into<Value>) {
        if let Some(tool) = self.tools.last_mut() {
            tool.waiting.push((self.origin.clone(), key, value.into()));
        }
    }

    /// `means` tells the files that the other tool's pattern takes.
    pub fn include(&mut self, globs: Vec<String>, means: impl Fn(&str) -> bool) {
        let difference = self.difference(&globs, means);
        let shown = globs.join(", ");
        self.set("include", globs);
        self.tools.last_mut().into_iter().for_each(|tool| tool.names_its_files = true);
        if let Some((file, is_covered)) = difference {
            let verb = if is_covered { "also takes" } else { "misses" };
            self.leave(&format!("its exact meaning: {shown} {verb} {file}"));
        }
    }

    /// One that would take more out of the score than the other tool did is not written.
    pub fn exclude(&mut self, globs: Vec<String>, means: impl Fn(&str) -> bool) {
        let shown = globs.join(", ");
        match self.difference(&globs, means) {
            Some((file, true)) => self.leave(&format!("{shown} would also leave out {file}")),
            Some((file, false)) => self.leave(&format!("{shown} would not leave out {file}")),
            None => self.set("exclude", globs),
        }
    }

    /// A file of the tool's language on which the two disagree, and whether the globs cover it.
    fn difference(&self, globs: &[String], means: impl Fn(&str) -> bool) -> Option<(String, bool)> {
        let (globs, own) = (Globs::new(globs).ok()?, self.tools.last()?.ecosystem);
        let mut files = self.sources.iter().filter(|it| it.1 == own).map(|it| &it.0);
        let file = files.find(|path| globs.covers(path) != means(path))?;
        Some((file.clone(), globs.covers(file)))
    }

    /// Settles what depends on the configs of all tools.
    pub fn finish(&mut self) {
        let tools = std::mem::take(&mut self.tools);
        if self.settings.contains_key("include") {
            for tool in tools.iter().filter(|tool| !tool.names_its_files) {
                self.origin = format!("{}: all its files", tool.file);
                self.set("include", vec![format!("*{}", extensions(tool.ecosystem))]);
            }
        }
        for tool in tools {
            let other = self.other_language_than(tool.ecosystem);
            // What follows `--` goes to the test programs, so all that is for cargo comes first.
            let mut tails = Vec::new();
            for (origin, key, mut value) in tool.waiting {
                self.origin = origin;
                if let Some(other) = other {
                    self.leave(&format!("`{key}` would apply to the {} code too", other.name()));
                    continue;
                }
                if let Some(args) = value.as_array_mut()
                    && let Some(at) = args.iter().position(|arg| arg == "--")
                {
                    tails.push((self.origin.clone(), args.split_off(at)));
                }
                if value != Value::Array(Vec::new()) {
                    self.set(key, value);
                }
            }
            for (number, (origin, tail)) in tails.into_iter().enumerate() {
                self.origin = origin;
                self.set("runner-args", &tail[number.min(1)..]);
            }
        }
    }

    /// One whose files the settings so far would mutate.
    fn other_language_than(&self, own: Ecosystem) -> Option<Ecosystem> {
        let globs = |key| {
            let list = self.settings.get(key).cloned().unwrap_or_default();
            serde_json::from_value::<Globs>(list).unwrap_or_default()
        };
        let (include, exclude) = (globs("include"), globs("exclude"));
        let is_mutated =
            |path: &str| (include.is_empty() || include.covers(path)) && !exclude.covers(path);
        let mut others = self.sources.iter().filter(|it| it.1 != own && self.used.contains(&it.1));
        others.find(|(path, _)| is_mutated(path)).map(|it| it.1)
    }

    pub fn scaled(&mut self, key: &str, value: &Value, convert: fn(f64) -> f64) {
        match value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
            Some(number) => self.set(key, convert(number)),
            None => self.leave("not a literal number"),
        }
    }

    pub fn config(&self) -> String {
        let settings = toml::to_string(&self.settings).expect("`set` has written these once");
        let hints = "# include = [\"src/**\"]\n# exclude = [\"src/generated/**\"]\n# break = 80\n";
        let body = if settings.is_empty() { hints } else { &settings };
        format!(
            "# Every key is optional. Source files and test runners are detected.\n[mutate]\n{body}"
        )
    }
}
