//! Finds what can load a JavaScript or TypeScript payload harness, and starts it.

use std::path::PathBuf;

use incisor_host::{Launch, Workspace, find_program};
use incisor_model::{Error, Result};

use crate::js::{
    COMMON_SHIMS, Invocation, Manifest, Package, launch_node, owner_root, require_node,
};
use crate::process::ProjectFolder;
use crate::shim;

macro_rules! payload_shims {
    ($($name:literal)*) => {
        &[$((concat!("payloads/", $name), include_str!($name))),*]
    };
}
const SHIMS: &[(&str, &str)] = payload_shims!(
    "hooks.mjs" "loaders.mjs" "packages.mjs" "resolve.mjs" "serve.mjs" "transpile.mjs" "vite.mjs"
);
const BUN_FILES: [&str; 3] = ["bun.lock", "bun.lockb", "bunfig.toml"];

/// What loads a JavaScript or TypeScript harness, in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    Vitest,
    Vite,
    Tsx,
    Jiti,
    Bun,
    TypeScript,
    Node,
}

impl Loader {
    pub const ALL: [Self; 7] =
        [Self::Vitest, Self::Vite, Self::Tsx, Self::Jiti, Self::Bun, Self::TypeScript, Self::Node];

    /// As the config spells it, and npm.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Vite => "vite",
            Self::Tsx => "tsx",
            Self::Jiti => "jiti",
            Self::Bun => "bun",
            Self::TypeScript => "typescript",
            Self::Node => "node",
        }
    }
}

pub(super) struct Loaders<'a> {
    /// Best first, and never empty.
    pub usable: Vec<Loader>,
    project: ProjectFolder<'a>,
    harness: PathBuf,
    /// The words of the `test` script if it names Vitest, for the config that it gives that.
    vitest_args: Vec<String>,
}

impl<'a> Loaders<'a> {
    pub fn new(
        project: ProjectFolder<'a>,
        harness: PathBuf,
        wanted: Option<Loader>,
    ) -> Result<Self> {
        let mut manifests = Vec::new();
        let folders = || project.dir.ancestors().take_while(|dir| dir.starts_with(project.root));
        for dir in folders() {
            manifests.extend(Manifest::read(dir)?);
        }
        let is_installed = |name| Package::find(&project, name).is_ok();
        let is_declared = |name| manifests.iter().any(|it| it.depends_on(name));
        let has_bun = local_bun(&project).is_some() || find_program("bun").is_some();
        let uses_bun = local_bun(&project).is_some()
            || manifests.iter().any(|it| {
                it.test_script(Some("bun")).is_some_and(|(_, line)| line.contains("bun test"))
            })
            || folders().any(|dir| BUN_FILES.iter().any(|name| dir.join(name).exists()));
        let is_usable = |loader: &Loader| match loader {
            Loader::Node => true,
            Loader::Bun => has_bun && (uses_bun || wanted.is_some()),
            // Other tools bring these two along.
            Loader::Vite | Loader::Jiti if wanted.is_none() && !is_declared(loader.name()) => false,
            _ => is_installed(loader.name()),
        };
        let mut usable = wanted.map_or(Loader::ALL.to_vec(), |loader| vec![loader]);
        usable.retain(is_usable);
        // ts-node is the `typescript` package behind a hook, and outranks jiti and Bun.
        if is_declared("ts-node") {
            let is_later = |it: &Loader| [Loader::Jiti, Loader::Bun, Loader::Node].contains(it);
            usable.sort_by_key(is_later);
        }
        match usable.first() {
            Some(Loader::Bun) => {}
            Some(_) => require_node()?,
            None => {
                let name = wanted.map_or("", Loader::name);
                return Err(Error::input(
                    format!("incisor.toml: loader = \"{name}\", but {name} is not installed"),
                    "Install it, or remove `loader` under [payloads].",
                ));
            }
        }
        let script = manifests.first().and_then(|it| it.test_script(Some("vitest")));
        let vitest_args = script.and_then(|(_, line)| shlex::split(line.split_once("vitest")?.1));
        Ok(Self { usable, vitest_args: vitest_args.unwrap_or_default(), project, harness })
    }

    pub fn launch(&self, copy: &Workspace, loader: Loader) -> Result<Launch> {
        let shims = copy.private_dir().join("node_modules/incisor-payloads");
        shim::install(&shims, SHIMS)?;
        shim::install(&shims.join("js"), COMMON_SHIMS)?;
        let order = serde_json::json!({
            "loader": loader.name(),
            "harness": copy.locate(&self.harness).to_string_lossy(),
            "root": copy.locate(self.project.root).to_string_lossy(),
            "ownerRoot": owner_root(&self.project, copy),
            "vitestArgs": self.vitest_args,
        });
        let mut args = vec![shims.join("payloads/serve.mjs").into(), order.to_string().into()];
        match loader {
            Loader::Tsx => args.insert(0, "--import=tsx".into()),
            Loader::Bun => args.insert(0, "--no-install".into()),
            _ => {}
        }
        let mut launch = launch_node(&self.project, copy, &Invocation::default(), args);
        if loader == Loader::Bun {
            launch.program =
                local_bun(&self.project).map_or("bun".into(), |it| copy.locate(&it).into());
        }
        Ok(launch)
    }
}

fn local_bun(project: &ProjectFolder<'_>) -> Option<PathBuf> {
    project.dir.ancestors().map(|dir| dir.join("node_modules/.bin/bun")).find(|bin| bin.is_file())
}
