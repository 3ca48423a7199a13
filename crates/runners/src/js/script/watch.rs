//! Runs a command while stand-ins for Node, Bun and the shell report each start and wait for orders.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use incisor_host::{Deadline, Exit, Launch, Launcher, Process};
use incisor_model::Result;

use super::start::Start;
use crate::js::shims;
use crate::shim::{self, scratch_error};

const PRELOADS: &[(&str, &str)] = shims!["script/watched.cjs", "script/uncovered.cjs"];
const STAND_IN: &str = include_str!("stand-in.sh");
const NAMES: [&str; 4] = ["node", "bun", "sh", "bash"];
const PAUSE: Duration = Duration::from_millis(2);
/// Makes a stand-in that is still reached, as through Yarn's own wrappers, step aside.
const UNWATCHED: &str = "INCISOR_NODE";

/// What becomes of a program that was about to start.
pub(super) enum Order {
    /// It runs, and what it starts is seen too.
    Watch,
    /// The same, and a failure is noted as the build's.
    Build,
    /// It runs, and counts as a success whatever it says.
    Forgive,
    /// It is a coverage tool, and only starts the command that it wraps.
    Unwrap,
    /// It runs unseen, with these arguments added.
    Release(Vec<String>),
    /// It does not run.
    Exit(u8),
}

pub(super) enum Event {
    /// To be answered with [`WatchedRun::order`].
    Started(Start),
    Ended(Exit),
}

pub(super) struct WatchedRun {
    process: Process,
    copy: Launcher,
    home: PathBuf,
    deadline: Deadline,
    /// The files of the start that waits for its order, without their endings.
    waiting: PathBuf,
}

impl WatchedRun {
    pub fn begin(copy: Launcher, mut launch: Launch, deadline: &Deadline) -> Result<Self> {
        let home = copy.private_dir().join("script");
        shim::install(copy.private_dir(), PRELOADS)?;
        let path = launch.env.iter().rfind(|(name, _)| name == "PATH").and_then(|it| it.1.clone());
        let path = path.or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        let furnish = || {
            for name in NAMES {
                let stand_in = home.join("bin").join(name);
                if !stand_in.exists() && find(&copy, std::env::split_paths(&path), name).is_some() {
                    fs::create_dir_all(home.join("bin"))?;
                    fs::write(&stand_in, STAND_IN)?;
                    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755))?;
                }
            }
            incisor_host::remove(&home.join("starts"))?;
            fs::create_dir(home.join("starts"))
        };
        furnish().map_err(|error| scratch_error(&home, &error))?;
        let folders = [home.join("bin")].into_iter().chain(std::env::split_paths(&path));
        launch.env.push(("PATH".into(), Some(std::env::join_paths(folders).unwrap_or(path))));
        launch.env.push((UNWATCHED.into(), None));
        Ok(Self {
            process: copy.spawn(launch)?,
            copy,
            home,
            deadline: deadline.clone(),
            waiting: PathBuf::new(),
        })
    }

    pub fn next(&mut self) -> Result<Event> {
        loop {
            let entries = fs::read_dir(self.home.join("starts")).into_iter().flatten().flatten();
            let mut paths = entries.map(|entry| entry.path());
            if let Some(ready) = paths.find(|it| it.extension().is_some_and(|end| end == "ready")) {
                self.waiting = ready.with_extension("");
                return self.read().map(Event::Started).map_err(|it| scratch_error(&ready, &it));
            }
            if let Some(exit) = self.process.poll(PAUSE, &self.deadline) {
                return Ok(Event::Ended(exit));
            }
        }
    }

    pub fn order(&mut self, start: &Start, order: Order) -> Result<()> {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let own = |name: &str| self.home.join(name).to_string_lossy().into_owned();
        let program = quoted(&start.program.to_string_lossy());
        let with = |preload: &str| match &*start.name {
            "node" => {
                format!("{program} {} \"$@\"", quoted(&format!("--require={}", own(preload))))
            }
            _ => format!("PATH={}:\"$PATH\" {program} \"$@\"", quoted(&own("bin"))),
        };
        let watched = with("watched.cjs");
        let line = match order {
            Order::Watch if start.name == "node" => format!("exec {watched}"),
            Order::Watch => watched,
            Order::Build => {
                format!("{watched} || {{ : >{}; exit 1; }}", quoted(&own("starts/unbuilt")))
            }
            Order::Forgive => format!("{watched} || :"),
            Order::Unwrap => format!("exec {}", with("uncovered.cjs")),
            Order::Release(more) => {
                let exports = ["PATH", UNWATCHED].map(|name| (name, start.variable(name)));
                let exports =
                    exports.map(|(name, it)| format!("{name}={}", quoted(it.unwrap_or(""))));
                let more: Vec<_> = more.iter().map(|it| quoted(it)).collect();
                format!("export {}\nexec {program} \"$@\" {}", exports.join(" "), more.join(" "))
            }
            Order::Exit(code) => format!("exit {code}"),
        };
        let answer = || {
            fs::write(self.waiting.with_extension("order"), line)?;
            // Opened for reading too, it does not wait for a stand-in that has been killed.
            let path = self.waiting.with_extension("pipe");
            let mut pipe = fs::OpenOptions::new().read(true).write(true).open(&path)?;
            fs::remove_file(path)?;
            std::io::Write::write_all(&mut pipe, b"\n")
        };
        answer().map_err(|error| scratch_error(&self.waiting, &error))
    }

    pub fn has_failed_to_build(&self) -> bool {
        self.home.join("starts/unbuilt").exists()
    }

    pub fn take_output(&mut self) -> String {
        self.process.take_output()
    }

    /// With the environment as it would be if nothing were watched.
    fn read(&self) -> std::io::Result<Start> {
        let list = |ending| {
            let bytes = fs::read(self.waiting.with_extension(ending))?;
            let text = String::from_utf8_lossy(&bytes);
            Ok::<Vec<String>, std::io::Error>(text.split_terminator('\0').map(Into::into).collect())
        };
        fs::remove_file(self.waiting.with_extension("ready"))?;
        let mut words = list("words")?.into_iter();
        let (name, dir) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let pair =
            |it: &String| it.split_once('=').map(|(name, value)| (name.into(), value.into()));
        let env = list("env")?.iter().filter_map(pair).collect();
        let mut start =
            Start { name, dir: dir.into(), words: words.collect(), env, ..Start::default() };

        let bin = self.home.join("bin");
        let folders = std::env::split_paths(start.variable("PATH").unwrap_or_default());
        let folders: Vec<_> = folders.filter(|folder| *folder != bin).collect();
        // Yarn puts wrappers for Node into the temporary folder, which lead back here.
        let temp = start.variable("TMPDIR").map(PathBuf::from);
        let is_wrapper = |it: &&PathBuf| temp.as_ref().is_some_and(|temp| it.starts_with(temp));
        let real = |name| {
            let lasting = folders.iter().filter(|it| !is_wrapper(it)).cloned();
            find(&self.copy, lasting, name).or_else(|| incisor_host::find_program(name))
        };
        let node = real("node").unwrap_or_default().to_string_lossy().into_owned();
        start.program = real(&start.name.clone()).unwrap_or_default();
        let path = std::env::join_paths(&folders).unwrap_or_default();
        for (name, value) in &mut start.env {
            if name == "PATH" {
                *value = path.to_string_lossy().into();
            } else if Path::new(value) == bin.join("node") {
                value.clone_from(&node);
            }
        }
        start.env.push((UNWATCHED.into(), node));
        Ok(start)
    }
}

fn find(copy: &Launcher, folders: impl Iterator<Item = PathBuf>, name: &str) -> Option<PathBuf> {
    folders.map(|folder| folder.join(name)).find(|it| copy.as_seen_by_us(it).is_file())
}
