//! Which file each import means, and where each imported name is defined.

mod definitions;
mod manifests;
mod paths;
mod python;
mod script;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::OnceLock;

use incisor_model::LineIndex;
use incisor_syntax::outline::Module;

use crate::Sources;

pub use definitions::Unresolved;

/// A place in the sorted list of the project's JavaScript and Python files.
pub(crate) type FileId = u32;

/// Reads a file when it is first asked about.
pub struct Graph<'s> {
    sources: &'s Sources,
    files: Vec<File<'s>>,
    script: script::Resolver<'s>,
    python: python::Resolver<'s>,
}

struct File<'s> {
    path: &'s str,
    module: OnceLock<Result<Module, String>>,
    targets: OnceLock<Vec<Imported<'s>>>,
}

/// What an import means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Imported<'s> {
    /// A file of the project, which need not be code.
    File(&'s str),
    /// A Python package without `__init__.py`.
    Folder(&'s str),
    /// Somebody else's code, or an asset.
    Foreign,
    /// It looks like the project's own code, but is not there.
    Missing,
}

impl<'s> Graph<'s> {
    /// `aliases` pairs a prefix of specifiers with a folder.
    pub fn new(sources: &'s Sources, aliases: &[(String, String)]) -> Self {
        let file = |path| File { path, module: OnceLock::new(), targets: OnceLock::new() };
        Self {
            sources,
            files: sources.all().filter(|path| Module::is_possible(path)).map(file).collect(),
            script: script::Resolver::new(sources, aliases),
            python: python::Resolver::new(sources, aliases),
        }
    }

    /// `None` unless the file is JavaScript or Python, and parses.
    pub fn outline(&self, file: &str) -> Option<&Module> {
        self.module(self.id(file)?).ok()
    }

    /// The innermost named function around a line, or else the top-level name declared there.
    pub fn enclosing(&self, file: &str, line: u32) -> Option<String> {
        let module = self.outline(file)?;
        let holds = |lines: &(u32, u32)| (lines.0..=lines.1).contains(&line);
        let function = module.functions.iter().rfind(|it| !it.name.is_empty() && holds(&it.lines));
        let declared = || module.bindings.iter().find(|it| it.statements.iter().any(holds));
        function.map(|it| &it.name).or_else(|| declared().map(|it| &it.name)).cloned()
    }

    pub(crate) fn ids(&self) -> std::ops::Range<FileId> {
        0..self.files.len() as FileId
    }

    pub(crate) fn id(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by_key(&path, |file| file.path).ok().map(|at| at as FileId)
    }

    pub(crate) fn path(&self, file: FileId) -> &'s str {
        self.files[file as usize].path
    }

    /// The outline, or why there is none.
    pub(crate) fn module(&self, file: FileId) -> Result<&Module, &str> {
        let File { path, module, .. } = &self.files[file as usize];
        let parse = || {
            let text = self.sources.text(path)?;
            Module::parse(path, text).map_err(|error| {
                let line = LineIndex::new(text).line_of(error.offset);
                format!("{path}:{line} does not parse: {}", error.message)
            })
        };
        module.get_or_init(parse).as_ref().map_err(String::as_str)
    }

    /// One for each of the module's imports.
    pub(crate) fn targets(&self, file: FileId) -> &[Imported<'s>] {
        let resolve = || {
            let imports = self.module(file).map_or(&[][..], |module| &module.imports);
            imports.iter().map(|import| self.resolve(file, &import.specifier)).collect()
        };
        self.files[file as usize].targets.get_or_init(resolve)
    }

    fn resolve(&self, file: FileId, specifier: &str) -> Imported<'s> {
        if self.module(file).is_ok_and(|module| module.is_python) {
            self.python.resolve(self.path(file), specifier)
        } else {
            self.script.resolve(self.path(file), specifier)
        }
    }

    /// A module inside a Python package.
    pub(crate) fn submodule(&self, package: Imported, name: &str) -> Option<Imported<'s>> {
        match package {
            Imported::File(path) => self.python.inside(path.strip_suffix("__init__.py")?, name),
            Imported::Folder(path) => self.python.inside(path, name),
            Imported::Foreign | Imported::Missing => None,
        }
    }

    /// The file's imports of project code that is not there.
    pub(crate) fn unresolved(&self, file: FileId) -> Vec<Unresolved> {
        let Ok(module) = self.module(file) else { return Vec::new() };
        let mut all = Vec::new();
        for (import, &target) in module.imports.iter().zip(self.targets(file)) {
            let mut report = |specifier| {
                all.push(Unresolved { file: self.path(file).into(), line: import.line, specifier });
            };
            if import.is_type_only {
                continue;
            }
            if target == Imported::Missing {
                report(import.specifier.clone());
            }
            let dot = if import.specifier.ends_with('.') { "" } else { "." };
            for name in import.names.iter().filter(|name| self.lacks(target, name, file)) {
                report(format!("{}{dot}{name}", import.specifier));
            }
        }
        all
    }

    /// Whether a Python package surely has no such name or submodule.
    fn lacks(&self, package: Imported, name: &str, importer: FileId) -> bool {
        let lacks_name = |file: FileId| {
            let has = |it: &Module| {
                !it.stars.is_empty()
                    || [name, "__getattr__"].iter().any(|name| it.exports.contains_key(*name))
            };
            file == importer || self.module(file).is_ok_and(|it| !has(it))
        };
        let is_absent = match package {
            Imported::File(path) => {
                path.ends_with("__init__.py") && self.id(path).is_some_and(lacks_name)
            }
            Imported::Folder(_) => true,
            Imported::Foreign | Imported::Missing => false,
        };
        is_absent && !name.starts_with("__") && self.submodule(package, name).is_none()
    }
}
