//! Runs detectors in other processes, so that one that crashes, grows or hangs fails alone.
//!
//! No thread would do: a stack overflow or a failed allocation aborts its whole process.

mod messages;
mod serve;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use incisor_host::helper::{Helper, TICK};
use incisor_host::{Exit, interrupt};

use crate::client::{Client, Fault, one_line};
use crate::detect::{detect, in_order, shared_pass};
use crate::{Detection, Detector, Settings, Sources, State};
use messages::{Brief, Order, Report, line};
pub use serve::serve_detectors;

const ARGUMENT: &str = "--internal-detectors";
const PATIENCE_PER_FILE: Duration = Duration::from_millis(250);
/// In resident bytes.
pub(crate) const MEMORY_LIMIT: u64 = 4 << 30;

/// Only an executable that calls [`serve_detectors`] can be started again as a worker.
static AVAILABLE: AtomicBool = AtomicBool::new(false);

/// As many as are needed at once. Each lasts until a detector fails in it.
pub struct Workers {
    pub memory_limit: u64,
    /// For one detector, beside what it is allowed for each file and for waiting on others.
    pub patience: Duration,
    brief: String,
    client: Arc<Client>,
    idle: Mutex<Vec<Helper>>,
}

impl Workers {
    /// For the detectors that the catalog has for this root and these settings.
    pub fn new(root: &Path, settings: &Settings) -> Self {
        Self {
            memory_limit: MEMORY_LIMIT,
            patience: Duration::from_secs(120),
            brief: line(&Order::Begin(Box::new(Brief::of(root, settings)))),
            client: Arc::clone(&settings.client),
            idle: Mutex::default(),
        }
    }

    /// One detection for each detector, in their order.
    pub fn detect(&self, detectors: &[&dyn Detector], sources: &Sources) -> Vec<Detection> {
        if !AVAILABLE.load(Ordering::Relaxed) || detectors.is_empty() {
            return detect(detectors, sources);
        }
        let (load, files) = (line(&Order::Load(sources.clone())), sources.all().count());
        let mut worker = self.idle().pop();
        worker.iter().for_each(|it| _ = it.input().send(load.clone()));
        let mut run = |group: &[&dyn Detector]| {
            let waiting: Duration = group.iter().map(|it| it.longest_wait()).sum();
            let patience = self.patience + PATIENCE_PER_FILE * files as u32 + waiting;
            let helper = worker.take().map_or_else(|| self.start(&load), Ok)?;
            let (helper, detections) = self.run(helper, group, patience)?;
            worker = Some(helper);
            Ok::<_, String>(detections)
        };
        // If those of one pass fail together, each is tried alone.
        let shared = [0, 1].map(|pass| {
            let mut group = detectors.to_vec();
            group.retain(|detector| shared_pass(*detector) == Some(pass));
            (group.len() > 1).then(|| run(&group).ok()).flatten().unwrap_or_default()
        });
        let detections = in_order(detectors, shared, |detector| match run(&[detector]) {
            Ok(mut alone) => alone.remove(0),
            Err(why) => Detection::new(State::Unreliable(why)),
        });
        self.idle().extend(worker);
        detections
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Helper>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, load: &str) -> Result<Helper, String> {
        if interrupt::requested() {
            return Err(self.reason(&Exit::Interrupted, "", Duration::ZERO));
        }
        let helper = Helper::start(ARGUMENT, self.memory_limit)
            .map_err(|error| format!("cannot start a process for it: {error}"))?;
        [&self.brief, load].into_iter().for_each(|it| _ = helper.input().send(it.into()));
        Ok(helper)
    }

    fn run(
        &self,
        mut helper: Helper,
        group: &[&dyn Detector],
        patience: Duration,
    ) -> Result<(Helper, Vec<Detection>), String> {
        let ids = group.iter().map(|it| it.about().id.clone()).collect();
        let _ = helper.input().send(line(&Order::Run(ids)));
        let open_calls = &AtomicUsize::new(0);
        std::thread::scope(|scope| {
            // Counted in ticks, so that the time in which the scan was suspended is left out.
            let mut silence = Duration::ZERO;
            let exit = loop {
                let report = match helper.listen() {
                    Ok(Some(text)) => serde_json::from_str(&text),
                    Ok(None) if open_calls.load(Ordering::Relaxed) > 0 => continue,
                    Ok(None) if silence >= patience => break Exit::TimedOut,
                    Ok(None) => {
                        silence += TICK;
                        continue;
                    }
                    Err(exit) => break exit,
                };
                match report {
                    Ok(Report::Done(detections)) => return Ok((helper, detections)),
                    Ok(Report::Failed(why)) => return Err(why),
                    Ok(Report::Call(number, call)) => {
                        let input = helper.input();
                        open_calls.fetch_add(1, Ordering::Relaxed);
                        silence = Duration::ZERO;
                        scope.spawn(move || {
                            // A call without a reply would be waited for without end.
                            let reply = catch_unwind(AssertUnwindSafe(|| self.client.answer(call)));
                            let reply = reply
                                .unwrap_or_else(|_| Err(Fault::Fatal("the client crashed".into())));
                            let _ = input.send(line(&Order::Reply(number, reply)));
                            open_calls.fetch_sub(1, Ordering::Relaxed);
                        });
                    }
                    // A line that its end cut short.
                    Err(_) => {}
                }
            };
            Err(self.reason(&exit, &helper.into_complaints(), patience))
        })
    }

    fn reason(&self, exit: &Exit, complaints: &str, patience: Duration) -> String {
        let said: Vec<_> = complaints.lines().filter(|it| !it.is_empty()).take(2).collect();
        match exit {
            _ if interrupt::requested() => "it was interrupted".into(),
            Exit::OutOfMemory => format!("it took more than {} MB", self.memory_limit >> 20),
            Exit::TimedOut => format!("it did not end in {} s", patience.as_secs()),
            _ if complaints.contains("overflowed its stack") => "it overflowed its stack".into(),
            Exit::Signal(signal) if said.is_empty() => format!("it was ended by signal {signal}"),
            _ => format!("it crashed: {}", one_line(&self.client.scrub(&said.join(" ")).0)),
        }
    }
}
