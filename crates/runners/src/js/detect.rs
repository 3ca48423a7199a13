//! Finds where a JavaScript file is tested: by which `test` scripts, or else by which runner.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use incisor_model::Result;
use incisor_project::{Ecosystem, Files, Packages};
use incisor_protocol::{Runner, Target};

use crate::RunnerKind;
use crate::js::script::{Script, ScriptChoice, Scripts};
use crate::js::{Manifest, Sign};
use crate::process::ProjectFolder;

const MOST_TEST_FILES_READ: usize = 50;

/// The top of the file's workspace, or else the nearest package that has a script or a runner.
pub(crate) fn find(
    root: &Path,
    folder: &Path,
    wanted: Option<RunnerKind>,
) -> Result<Option<PathBuf>> {
    let mut scripted = None;
    for dir in folder.ancestors() {
        if Manifest::read(&root.join(dir))?.is_some_and(|it| it.test_script(None).is_some()) {
            scripted = Some(dir);
            break;
        }
    }
    let detected = runner_of(root, folder, wanted)?.map(|(dir, _)| dir);
    let is_member = |top: &&Path| {
        let mut packages = folder.ancestors().take_while(|it| it != top).map(|it| root.join(it));
        packages.any(|it| {
            it.join("package.json").is_file()
                && Ecosystem::JavaScript.has_member(&root.join(top), &it)
        })
    };
    let top = folder.ancestors().filter(is_member).last();
    Ok(match (top, scripted, detected) {
        (Some(top), Some(_), _) | (Some(top), None, None) if has_scripts(root, top)? => {
            Some(top.into())
        }
        // A script further up would be a guess, where a package has a runner of its own.
        (_, Some(dir), Some(own))
            if own.starts_with(dir) && root.join(&own).join("package.json").is_file() =>
        {
            Some(own)
        }
        (_, scripted, detected) => scripted.map(PathBuf::from).or(detected),
    })
}

fn has_scripts(root: &Path, top: &Path) -> Result<bool> {
    if Manifest::read(&root.join(top))?.is_some_and(|it| it.test_script(None).is_some()) {
        return Ok(true);
    }
    let files = Files::list(&root.join(top))?;
    let has_script = |it: &&str| {
        Manifest::read(&files.root().join(it))
            .ok()
            .flatten()
            .is_some_and(|it| it.test_script(None).is_some())
    };
    Ok(Packages::new(&files).members().iter().any(has_script))
}

/// A mutant meets the scripts of the project's own folder, of its package, and of all that load it.
pub(crate) fn open<'a>(
    project: ProjectFolder<'a>,
    targets: &[Target<'a>],
) -> Result<Box<dyn Runner + 'a>> {
    let root = project.root;
    let mutated: BTreeSet<PathBuf> =
        targets.iter().map(|it| root.join(it.tests().first().unwrap_or(&it.file.path))).collect();
    let first = mutated.first().and_then(|it| it.parent()?.strip_prefix(root).ok());
    let first = first.unwrap_or(Path::new(""));
    let wanted = project.options.at(first).runner.filter(|it| it.driver().is_some());
    let detected = runner_of(root, first, wanted)?;
    let detected = detected.map(|(dir, kind)| (root.join(dir).components().collect(), kind));
    let detected = detected.filter(|(dir, _): &(PathBuf, _)| dir.starts_with(&project.dir));
    let mut choice = ScriptChoice {
        detected: detected.or(wanted.map(|it| (project.dir.clone(), it))),
        ..ScriptChoice::default()
    };

    let mut folders = vec![project.dir.clone()];
    if Packages::is_workspace(&project.dir) {
        let files = Files::list(&project.dir)?;
        let workspace = Packages::new(&files);
        let inside = mutated.iter().filter_map(|it| it.strip_prefix(&project.dir).ok()?.to_str());
        let related = workspace.loading(&inside.collect::<Vec<_>>());
        let needed = workspace.needed_by(&related);
        for member in workspace.members() {
            choice.unneeded.extend((!needed.contains(member)).then(|| project.dir.join(member)));
            let list = if related.contains(member) { &mut folders } else { &mut choice.unrelated };
            list.push(project.dir.join(member));
        }
    }
    for dir in folders {
        let named = project.at(&dir).options.runner.map(RunnerKind::name);
        choice.scripts.extend(Script::find(&dir, named)?);
    }
    Ok(Box::new(Scripts::new(project, choice)?))
}

/// The runner that a package shows signs of, and that package.
fn runner_of(
    root: &Path,
    folder: &Path,
    wanted: Option<RunnerKind>,
) -> Result<Option<(PathBuf, RunnerKind)>> {
    let is_wanted = |kind: &RunnerKind| wanted.is_none_or(|wanted| wanted == *kind);
    let runners = || {
        RunnerKind::ALL
            .into_iter()
            .filter(is_wanted)
            .filter_map(|it| Some((it, &it.driver()?.sign)))
    };
    let mut configured = None;
    let mut packages = Vec::new();
    for dir in folder.ancestors() {
        let manifest = Manifest::read(&root.join(dir))?;
        let has_own_config = |(kind, sign): &(RunnerKind, &Sign)| {
            matches!(sign, Sign::Package(stems) if has_config(&root.join(dir), stems))
                || manifest.as_ref().is_some_and(|it| it.config_of(kind.name()).is_some())
        };
        if let Some(manifest) = &manifest {
            let packaged = || runners().filter(|(_, sign)| matches!(sign, Sign::Package(_)));
            let installed = || packaged().filter(|(kind, _)| manifest.depends_on(kind.name()));
            let line = manifest.test_script(None).map_or("", |(_, line)| line);
            let found = (packaged().find(|(kind, _)| line.split(' ').any(|it| it == kind.name())))
                .or_else(|| installed().find(has_own_config))
                .or_else(|| installed().next());
            if let Some((kind, _)) = found {
                return Ok(Some((dir.into(), kind)));
            }
        }
        // A config file alone may be one project of a runner further up, so the outermost one wins.
        if let Some((kind, _)) = runners().find(has_own_config) {
            configured = Some((dir.into(), kind));
        }
        if manifest.is_some() || dir == Path::new("") {
            packages.push(dir);
        }
    }
    let importing = |dir: &Path| {
        Some((dir.into(), imported_runner(&root.join(dir), &Vec::from_iter(runners()))?))
    };
    Ok(configured.or_else(|| packages.into_iter().find_map(importing)))
}

fn has_config(dir: &Path, stems: &[&str]) -> bool {
    let extensions = ["js", "mjs", "cjs", "ts", "mts", "cts", "json", "jsonc", "yml", "yaml"];
    stems.iter().any(|stem| {
        extensions.iter().any(|extension| dir.join(format!("{stem}.{extension}")).is_file())
    })
}

/// Packages further down have runners of their own.
fn imported_runner(dir: &Path, runners: &[(RunnerKind, &Sign)]) -> Option<RunnerKind> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        entry.file_name() != "node_modules" && !entry.path().join("package.json").exists()
    });
    let is_test = |path: &PathBuf| {
        let name = path.strip_prefix(dir).unwrap_or(path).to_string_lossy();
        let is_script = ["js", "ts", "jsx", "tsx"].iter().any(|end| name.ends_with(end));
        is_script && (name.contains("test") || name.contains("spec"))
    };
    let files = walk.build().flatten().map(ignore::DirEntry::into_path).filter(is_test);
    let texts = files.filter_map(|path| incisor_host::read_text(&path).ok());
    texts.take(MOST_TEST_FILES_READ).find_map(|text| {
        let imports = |module| text.split(['"', '\'']).any(|quoted| quoted == module);
        runners
            .iter()
            .find(|(_, sign)| matches!(sign, Sign::Import(module) if imports(*module)))
            .map(|it| it.0)
    })
}
