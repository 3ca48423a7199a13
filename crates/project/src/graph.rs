//! Which file each import means, and where each imported name is defined.

mod definitions;
mod ignored;
mod lookup;
mod manifests;
mod offered;
mod python;
mod script;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::OnceLock;

use incisor_model::LineIndex;
use incisor_syntax::outline::Module;

use crate::Files;
use crate::path::{ancestors, join, name, parent};

pub use definitions::Unresolved;

/// A place in the sorted list of the project's JavaScript and Python files.
pub type FileId = u32;

/// Reads a file when it is first asked about.
pub struct Graph<'s> {
    files: &'s Files,
    modules: Vec<File<'s>>,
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
pub enum Imported<'s> {
    /// A file of the project, which need not be code.
    File(&'s str),
    /// A Python package without `__init__.py`.
    Folder(&'s str),
    /// Somebody else's code, an asset, or a file that git ignores.
    Foreign,
    /// It looks like the project's own code, but is not there.
    Missing,
}

impl<'s> Graph<'s> {
    /// `aliases` pairs a prefix of specifiers with a folder.
    pub fn new(files: &'s Files, aliases: &[(String, String)]) -> Self {
        let file = |path| File { path, module: OnceLock::new(), targets: OnceLock::new() };
        let is_code = |path: &&str| Module::is_possible(path) || is_node_command(files, path);
        Self {
            files,
            modules: files.all().filter(is_code).map(file).collect(),
            script: script::Resolver::new(files, aliases),
            python: python::Resolver::new(files, aliases),
        }
    }

    /// `None` unless the file is JavaScript or Python, and parses.
    pub fn outline(&self, file: &str) -> Option<&Module> {
        self.module(self.id(file)?).ok()
    }

    /// The project's files that a file loads, with the Python packages on the way to them.
    pub fn imports(&self, path: &str) -> Vec<&'s str> {
        let Some((file, module)) = self.id(path).zip(self.outline(path)) else { return Vec::new() };
        let mut found = Vec::new();
        for (import, &target) in module.imports.iter().zip(self.targets(file)) {
            let inner = import.names.iter().filter_map(|name| self.submodule(target, name));
            for target in inner.chain([target]).filter(|_| !import.is_type_only) {
                let Imported::File(path) = target else { continue };
                let packages = ancestors(path).map_while(|it| self.id(&join(it, "__init__.py")));
                found.extend(packages.map(|it| self.path(it)).filter(|_| module.is_python));
                found.push(path);
            }
        }
        found
    }

    /// The source files that a `package.json` offers to other packages, or as commands.
    pub fn entry_points(&self) -> Vec<&'s str> {
        self.script.entry_points()
    }

    /// The folder of the package that holds a file, and the source file that importing it loads.
    pub(crate) fn main_file<'p>(&'p self, path: &'p str) -> Option<(&'p str, &'s str)> {
        let (folder, _) = self.script.manifests().packages(path).next()?;
        Some((folder, self.script.in_package(folder, "")?))
    }

    /// Whether a tsconfig sends the compiler's output there, and apart from the source.
    pub(crate) fn is_in_out_dir(&self, path: &str) -> bool {
        self.script.manifests().is_in_out_dir(path)
    }

    /// The innermost named function around a line, or else the top-level name declared there.
    pub fn enclosing(&self, file: &str, line: u32) -> Option<String> {
        let module = self.outline(file)?;
        let holds = |lines: &(u32, u32)| (lines.0..=lines.1).contains(&line);
        let function = module.functions.iter().rfind(|it| !it.name.is_empty() && holds(&it.lines));
        let declared = || module.bindings.iter().find(|it| it.statements.iter().any(holds));
        function.map(|it| &it.name).or_else(|| declared().map(|it| &it.name)).cloned()
    }

    pub fn ids(&self) -> std::ops::Range<FileId> {
        0..self.modules.len() as FileId
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.modules.binary_search_by_key(&path, |file| file.path).ok().map(|at| at as FileId)
    }

    pub fn path(&self, file: FileId) -> &'s str {
        self.modules[file as usize].path
    }

    /// Empty if it cannot be read.
    pub fn text(&self, file: FileId) -> &'s str {
        self.files.text(self.path(file)).unwrap_or_default()
    }

    /// The outline, or why there is none.
    pub fn module(&self, file: FileId) -> Result<&Module, &str> {
        let File { path, module, .. } = &self.modules[file as usize];
        let parse = || {
            let text = self.files.text(path)?;
            Module::parse(path, text).map_err(|error| {
                let line = LineIndex::new(text).line_of(error.offset);
                format!("{path}:{line} does not parse: {}", error.message)
            })
        };
        module.get_or_init(parse).as_ref().map_err(String::as_str)
    }

    /// One for each of the module's imports.
    pub fn targets(&self, file: FileId) -> &[Imported<'s>] {
        let resolve = || {
            let imports = self.module(file).map_or(&[][..], |module| &module.imports);
            imports.iter().map(|import| self.resolve(file, &import.specifier)).collect()
        };
        self.modules[file as usize].targets.get_or_init(resolve)
    }

    /// What `specifier` would mean in an import of that file.
    pub fn resolve(&self, file: FileId, specifier: &str) -> Imported<'s> {
        if self.module(file).is_ok_and(|module| module.is_python) {
            self.python.resolve(self.path(file), specifier)
        } else {
            self.script.resolve(self.path(file), specifier)
        }
    }

    /// A module inside a Python package.
    pub fn submodule(&self, package: Imported, name: &str) -> Option<Imported<'s>> {
        match package {
            Imported::File(path) => self.python.inside(path.strip_suffix("__init__.py")?, name),
            Imported::Folder(path) => self.python.inside(path, name),
            Imported::Foreign | Imported::Missing => None,
        }
    }

    /// The file's imports of project code that is not there.
    pub fn unresolved(&self, file: FileId) -> Vec<Unresolved> {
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
        let (folder, is_absent) = match package {
            Imported::File(path) => (
                parent(path),
                path.ends_with("__init__.py") && self.id(path).is_some_and(lacks_name),
            ),
            Imported::Folder(path) => (path, true),
            Imported::Foreign | Imported::Missing => return false,
        };
        is_absent
            && !name.starts_with("__")
            && self.submodule(package, name).is_none()
            && !self.python.is_ignored(folder, name)
    }
}

/// A package's commands often have no extension.
fn is_node_command(files: &Files, path: &str) -> bool {
    let runs_node = |line: &str| line.starts_with("#!") && line.trim_end().ends_with("node");
    name(parent(path)) == "bin"
        && !name(path).contains('.')
        && files.text(path).is_ok_and(|text| text.lines().next().is_some_and(runs_node))
}
