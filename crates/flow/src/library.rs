//! What is known about libraries: the files that say it, and the names of their APIs as a tree.

mod file;
mod path;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use globset::{GlobBuilder, GlobSet};
use incisor_model::{Error, Result};
use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::kind::{Kind, Kinds, Origin};
pub use file::Sample;
pub(crate) use file::{Argument, Handler, Sink};
use file::{File, Language};
use path::Step;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/libraries");
static BUILT_IN: LazyLock<Arc<Libraries>> =
    LazyLock::new(|| Arc::new(Libraries::read(&[]).expect("a test reads these files")));

/// A part of some library, as the way to it from an import names it.
pub(crate) type ApiId = u32;
/// A module that no file describes, or a member of one.
pub(crate) const FOREIGN: ApiId = 0;

#[derive(Debug, Default)]
pub struct Libraries {
    apis: Vec<Api>,
    /// JavaScript's, and Python's.
    languages: [Vocabulary; 2],
    pub canaries: Vec<(Kind, Sample)>,
    pub anti_canaries: Vec<(Kind, Sample)>,
}

#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// Modules by their first name, types as `$name`, and `*` for any value.
    roots: FxHashMap<String, ApiId>,
    pub handlers: Vec<(Handler, Vec<Option<ApiId>>)>,
    /// What a function does, by its name alone.
    named: Vec<(globset::Glob, Effect)>,
    names: GlobSet,
}

#[derive(Debug, Default)]
pub(crate) struct Api {
    members: FxHashMap<String, ApiId>,
    pub result: Option<ApiId>,
    /// The parameters of a function that is passed to it.
    pub callbacks: Vec<(usize, ApiId)>,
    pub types: Vec<ApiId>,
    /// It is made by a call, and so is no module or function of one.
    pub is_object: bool,
    pub is_type: bool,
    /// Only the name of a method speaks for it.
    pub is_guess: bool,
    pub source: Option<Origin>,
    pub sinks: Vec<(Kind, Sink)>,
    pub effect: Effect,
    pub is_wrapper: bool,
    pub is_propagator: bool,
    pub is_inert: bool,
    pub is_route: bool,
    pub is_validator: bool,
}

/// What a call does against injection.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Effect {
    /// Its result is safe for these.
    pub cleans: Option<Kinds>,
    /// Its arguments are safe for these if it answers no, and if it answers yes.
    pub guards: [Kinds; 2],
}

impl Libraries {
    pub fn built_in() -> Arc<Self> {
        Arc::clone(&BUILT_IN)
    }

    /// The built-in files, and those in `security/libraries` of a project's folder of detectors.
    pub fn of_project(root: &Path, detectors: &str) -> Result<Arc<Self>> {
        let folder = format!("{detectors}/security/libraries");
        if !root.join(&folder).exists() {
            return Ok(Self::built_in());
        }
        let unreadable = |name: &str, error: std::io::Error| {
            Error::input(format!("{name}: cannot read: {error}"), "Make it readable, or remove it.")
        };
        let mut own = Vec::new();
        for entry in root.join(&folder).read_dir().map_err(|it| unreadable(&folder, it))? {
            let path = entry.map_err(|it| unreadable(&folder, it))?.path();
            let name = format!("{folder}/{}", path.file_name().unwrap_or_default().display());
            if path.extension().is_some_and(|it| it == "yml" || it == "yaml") {
                let bytes = std::fs::read(&path).map_err(|it| unreadable(&name, it))?;
                own.push((name, incisor_project::decode(&bytes)));
            }
        }
        own.sort();
        Self::read(&Vec::from_iter(own.iter().map(|(name, text)| (&**name, &**text)))).map(Arc::new)
    }

    /// The built-in files and these, each as its name for messages and its text.
    pub fn read(own: &[(&str, &str)]) -> Result<Self> {
        let mut all = Self { apis: vec![Api::default()], ..Self::default() };
        let built_in = FILES.files().filter_map(|it| it.path().to_str().zip(it.contents_utf8()));
        for (name, text) in built_in.chain(own.iter().copied()) {
            let blame = |(place, why): file::Fault| {
                let remedy = "Correct the file. docs/scan/libraries.md describes its form.";
                Error::input(format!("{name}:{place}: {why}"), remedy)
            };
            all.add(File::read(text).map_err(blame)?).map_err(blame)?;
        }
        for language in &mut all.languages {
            language.names = GlobSet::new(language.named.iter().map(|it| &it.0))
                .map_err(|error| Error::input(error.to_string(), "Use fewer or simpler names."))?;
        }
        Ok(all)
    }

    fn add(&mut self, file: File) -> std::result::Result<(), file::Fault> {
        let language = usize::from(file.language == Language::Python);
        for (name, paths) in &file.types {
            let of = self.root(language, &format!("${name}"));
            self.mark(language, paths, |api| api.types.push(of))?;
        }
        for handler in file.handlers {
            let types = handler
                .types
                .iter()
                .map(|name| (name != "-").then(|| self.root(language, &format!("${name}"))));
            let types = types.collect();
            self.languages[language].handlers.push((handler, types));
        }
        for (origin, paths) in &file.sources {
            self.mark(language, paths, |api| api.source = Some(*origin))?;
        }
        for (&kind, sinks) in &file.sinks {
            for sink in sinks {
                self.mark(language, sink.paths()?, |api| {
                    api.sinks.push((kind, sink.value.clone()))
                })?;
            }
        }
        for (&kinds, paths) in &file.sanitisers {
            self.affect(language, paths, |effect, _| {
                *effect.cleans.get_or_insert_default() |= kinds;
            })?;
        }
        for (&kinds, paths) in &file.guards {
            self.affect(language, paths, |effect, truth| {
                effect.guards[usize::from(truth)] |= kinds
            })?;
        }
        self.mark(language, &file.wrappers, |api| api.is_wrapper = true)?;
        self.mark(language, &file.propagators, |api| api.is_propagator = true)?;
        self.mark(language, &file.inert, |api| api.is_inert = true)?;
        self.mark(language, &file.routes, |api| api.is_route = true)?;
        self.mark(language, &file.validators, |api| api.is_validator = true)?;
        for (samples, all) in
            [(file.canaries, &mut self.canaries), (file.anti_canaries, &mut self.anti_canaries)]
        {
            for (kind, samples) in samples {
                all.extend(samples.into_iter().map(|sample| (kind, sample)));
            }
        }
        Ok(())
    }

    /// As [`Self::mark`]. A path may start with `!` for a false answer, and `~` for a name.
    fn affect(
        &mut self,
        language: usize,
        paths: &[file::Text],
        change: impl Fn(&mut Effect, bool),
    ) -> std::result::Result<(), file::Fault> {
        for text in paths {
            let (path, truth) =
                text.value.strip_prefix('!').map_or((&*text.value, true), |rest| (rest, false));
            let Some(name) = path.strip_prefix('~') else {
                for api in self.find(language, path).map_err(|why| file::fault(text, why))? {
                    change(&mut self.apis[api as usize].effect, truth);
                }
                continue;
            };
            let glob = GlobBuilder::new(&name.to_lowercase().replace('_', "")).build();
            let mut effect = Effect::default();
            change(&mut effect, truth);
            let glob = glob.map_err(|error| file::fault(text, error.to_string()))?;
            self.languages[language].named.push((glob, effect));
        }
        Ok(())
    }

    fn mark(
        &mut self,
        language: usize,
        paths: &[file::Text],
        change: impl Fn(&mut Api),
    ) -> std::result::Result<(), file::Fault> {
        for text in paths {
            for api in self.find(language, &text.value).map_err(|why| file::fault(text, why))? {
                change(&mut self.apis[api as usize]);
            }
        }
        Ok(())
    }

    /// The ends of a path, which are made if need be.
    fn find(&mut self, language: usize, path: &str) -> std::result::Result<Vec<ApiId>, String> {
        let (roots, steps) = path::parse(path)?;
        let mut ends: Vec<_> = roots.into_iter().map(|name| self.root(language, name)).collect();
        for choices in steps {
            let pairs = ends.iter().flat_map(|from| choices.iter().map(|step| (*from, *step)));
            ends = pairs.map(|(from, step)| self.step(from, step)).collect();
        }
        Ok(ends)
    }

    fn root(&mut self, language: usize, name: &str) -> ApiId {
        *self.languages[language].roots.entry(name.into()).or_insert_with(|| {
            let (is_type, is_guess) = (name.starts_with('$'), name == "*");
            let is_object = is_guess || is_type && name != "$global";
            self.apis.push(Api { is_type, is_guess, is_object, ..Api::default() });
            self.apis.len() as ApiId - 1
        })
    }

    fn step(&mut self, from: ApiId, step: Step) -> ApiId {
        let new = self.apis.len() as ApiId;
        let api = &mut self.apis[from as usize];
        let found = match step {
            Step::Member(name) => *api.members.entry(name.into()).or_insert(new),
            Step::Result => *api.result.get_or_insert(new),
            Step::Callback(at) if let Some(known) = api.callbacks.iter().find(|it| it.0 == at) => {
                known.1
            }
            Step::Callback(at) => {
                api.callbacks.push((at, new));
                new
            }
        };
        if found == new {
            let is_object = api.is_object || !matches!(step, Step::Member(_));
            let is_guess = api.is_guess;
            self.apis.push(Api { is_object, is_guess, ..Api::default() });
        }
        found
    }

    pub(crate) fn api(&self, id: ApiId) -> &Api {
        &self.apis[id as usize]
    }

    pub(crate) fn language(&self, is_python: bool) -> &Vocabulary {
        &self.languages[usize::from(is_python)]
    }

    /// `fs/promises`, `node:fs` and `os.path` are all read as names with members.
    pub(crate) fn module(&self, specifier: &str, is_python: bool) -> Option<ApiId> {
        let mut names = specifier.trim_start_matches("node:").split(['.', '/']);
        let top = self.language(is_python).root(names.next()?)?;
        names.try_fold(top, |api, name| self.api(api).member(name))
    }
}

impl Api {
    /// Bluebird's `promisifyAll` adds `Async` to every name.
    pub fn member(&self, name: &str) -> Option<ApiId> {
        let names = [name, name.strip_suffix("Async").unwrap_or("*"), "*"];
        names.into_iter().find_map(|name| self.members.get(name)).copied()
    }
}

impl Vocabulary {
    pub fn root(&self, name: &str) -> Option<ApiId> {
        self.roots.get(name).copied()
    }

    /// Where several patterns fit a name, those for particular kinds outrank those for all.
    pub fn effect_of(&self, name: &str) -> Effect {
        let fitting = self.names.matches(name.to_lowercase().replace('_', ""));
        let effects = || fitting.iter().map(|at| self.named[*at].1);
        let cleans = || effects().filter_map(|effect| effect.cleans);
        let particular = cleans().filter(|kinds| *kinds != Kinds::ALL).reduce(|a, b| a | b);
        let guards =
            [0, 1].map(|side| effects().fold(Kinds::NONE, |all, it| all | it.guards[side]));
        Effect { cleans: particular.or(cleans().next()), guards }
    }
}
