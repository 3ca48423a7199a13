//! A throw-away user with a home, a project and some neighbours, on a machine of a chosen kind.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::fixture::{repository, toolchain};
use crate::verdicts::Verdicts;

pub const BOTH: &[&str] = &["namespaces", "landlock"];
pub const PROJECT: &str = "home/code/shop";
const FILES: [&str; 6] = [
    "home/Documents/thesis.txt",
    "home/.config/tool/settings.json",
    "home/code/site/index.html",
    "home/code/shop/notes.txt",
    "srv/uploads/photo.txt",
    "srv/data/records.txt",
];
/// In a user namespace, the files of all others seem to be this user's too.
const NOBODY: &str = "65534";

static NODE: LazyLock<PathBuf> =
    LazyLock::new(|| real_program("node", "--print", "process.execPath"));
static PYTHON: LazyLock<PathBuf> =
    LazyLock::new(|| real_program("python3", "-c", "import sys; print(sys.executable)"));

/// A version manager's shim would not work in another home.
fn real_program(name: &str, flag: &str, code: &str) -> PathBuf {
    let output = Command::new(name).args([flag, code]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

pub struct World {
    pub offers: &'static str,
    user: &'static str,
    dir: TempDir,
}

/// One for each kind of machine and of user.
pub fn worlds(kinds: &[&'static str]) -> Vec<World> {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    if !is_root {
        // Written past the harness, which would hide it.
        let notice = b"SKIPPED: confinement as root, which needs the tests run as root\n";
        std::io::stderr().write_all(notice).unwrap();
    }
    let users: &[&str] = if is_root { &["-", NOBODY] } else { &["-"] };
    kinds.iter().flat_map(|offers| users.iter().map(|user| World::new(offers, user))).collect()
}

impl World {
    fn new(offers: &'static str, user: &'static str) -> Self {
        let world = Self { offers, user, dir: tempfile::tempdir().unwrap() };
        fs::set_permissions(world.dir.path(), fs::Permissions::from_mode(0o755)).unwrap();
        for folder in ["bin", "tmp"] {
            fs::create_dir(world.path(folder)).unwrap();
        }
        // Where they are, another user may not get at them.
        for program in [Path::new(env!("CARGO_BIN_EXE_incisor")), &NODE] {
            let to = world.path("bin").join(program.file_name().unwrap());
            fs::hard_link(program, &to).or_else(|_| fs::copy(program, &to).map(drop)).unwrap();
        }
        FILES.iter().for_each(|file| world.write(file, "the only copy"));
        symlink(world.path("srv/uploads"), world.path(PROJECT).join("uploads")).unwrap();
        world
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn put(&self, name_in_project: &str, text: &str) {
        self.write(&format!("{PROJECT}/{name_in_project}"), text);
    }

    pub fn install_mocha(&self) {
        let mut copy = Command::new("cp");
        copy.arg("-R").arg(toolchain("mocha-10").join("node_modules")).arg(self.path(""));
        assert!(copy.status().unwrap().success());
    }

    /// A project whose test is `script`, which can ask whether one of its mutants is in place.
    /// `$WORLD` is a path that no copy stands in for.
    pub fn script(&self, script: &str, config: &str) {
        self.put("flags.js", "exports.a = true;\nexports.b = true;\n");
        self.put("test.sh", &format!("set -e\nmutated() {{ grep -q false flags.js; }}\n{script}"));
        self.put(
            "incisor.toml",
            &format!("[mutate]\ninclude = ['flags.js']\ncommand = 'bash test.sh'\n{config}"),
        );
    }

    /// Gives the user their files first.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        if self.user != "-" {
            let mut chown = Command::new("chown");
            chown.args(["-hR", &format!("{0}:{0}", self.user), "home", "srv", "tmp"]);
            assert!(chown.current_dir(self.path("")).status().unwrap().success());
        }
        let mut command = Command::new(&*PYTHON);
        command.arg("-B").arg(repository().join("fixtures/confinement/machine.py"));
        command.args([self.offers, self.user, program]).args(arguments.split_whitespace());
        command.current_dir(self.path(PROJECT)).env_clear();
        command.env("PATH", format!("{}:/usr/bin:/bin", self.path("bin").display()));
        for (name, folder) in [("HOME", "home"), ("TMPDIR", "tmp"), ("WORLD", "")] {
            command.env(name, self.path(folder).components().as_path());
        }
        command
    }

    pub fn mutation(&self, arguments: &str) -> Command {
        self.command("incisor", &format!("mutate --json --trace --jobs 2 {arguments}"))
    }

    /// Runs `incisor mutate`, which must change nothing and leave nothing.
    #[track_caller]
    pub fn harmless(&self, mut mutation: Command) -> Verdicts {
        let before = self.contents();
        let mut run = Verdicts::from(mutation.arg("--no-report").output().unwrap());
        run.trace = format!("{self:?}\n{}\n{:#?}", run.trace, run.report.incisor);
        assert_eq!(self.contents(), before, "{}", run.trace);
        let used = serde_json::to_value(run.report.incisor.confinement).unwrap();
        assert!(self.offers.starts_with(used.as_str().unwrap()), "{}", run.trace);
        run
    }

    #[track_caller]
    pub fn mutate(&self) -> Verdicts {
        self.harmless(self.mutation(""))
    }

    /// All that there is to know of each of the user's files.
    pub fn contents(&self) -> BTreeMap<PathBuf, String> {
        let mut found = BTreeMap::new();
        let mut paths = vec![self.path("home"), self.path("srv")];
        paths.extend(fs::read_dir(self.path("tmp")).unwrap().map(|entry| entry.unwrap().path()));
        while let Some(path) = paths.pop() {
            let Ok(it) = fs::symlink_metadata(&path) else { continue };
            let content = it.is_file().then(|| fs::read(&path).ok());
            let facts = (it.mode(), it.uid(), it.nlink(), it.modified().unwrap(), content);
            let inner = it.is_dir().then(|| fs::read_dir(&path).ok()).flatten();
            paths.extend(inner.into_iter().flatten().map(|entry| entry.unwrap().path()));
            found.insert(path, format!("{facts:?}"));
        }
        found
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "with {}, as user {}", self.offers, self.user)
    }
}
