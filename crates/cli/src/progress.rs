//! Shows on stderr how far a run is: a bar on a terminal, sparse plain lines anywhere else.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use incisor_lab::Progress;
use incisor_model::{Status, counted};
use incisor_report::terminal::escape;
use incisor_scan::client::{Client, Usage};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

const LINE_INTERVAL: Duration = Duration::from_secs(15);

/// Says what `work` has asked of a model: now and then, and at the end.
pub fn with_model_usage<T>(client: &Client, work: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                let is_over = ended.recv_timeout(LINE_INTERVAL) != Err(RecvTimeoutError::Timeout);
                if client.usage() != Usage::default() {
                    output::aside(&client.usage().to_string());
                }
                if is_over {
                    break;
                }
            }
        });
        let _running = running;
        work()
    })
}

pub struct Meter {
    bar: Option<ProgressBar>,
    began: Instant,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    total: u64,
    judged: u64,
    unnoticed: u64,
    estimate: Estimate,
    /// Both since the meter began.
    judging_from: Duration,
    last_line: Duration,
}

impl Meter {
    pub fn start() -> Self {
        let is = |name, values: &[&str]| std::env::var(name).is_ok_and(|v| values.contains(&&*v));
        let in_ci = std::env::var_os("CI").is_some() && !is("CI", &["", "0", "false"]);
        let live = std::io::stderr().is_terminal() && !in_ci && !is("TERM", &["dumb"]);
        let bar =
            live.then(|| ProgressBar::new_spinner().with_style(style("{spinner} {wide_msg}")));
        // Where the terminal cannot be redrawn, indicatif would show nothing at all.
        let bar = bar.filter(|bar| !bar.is_hidden());
        bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(200)));
        Self { bar, began: Instant::now(), counts: Mutex::default() }
    }

    /// Takes the bar away while something else is printed.
    pub fn make_way(&self, print: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn hear(&self, event: Progress) {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let now = self.began.elapsed();
        match (event, &self.bar) {
            (Progress::Phase(phase), Some(bar)) => bar.set_message(escape(&phase)),
            (Progress::Phase(phase), None) => output::aside(&escape(&phase)),
            (Progress::Notice(text), Some(bar)) => bar.suspend(|| output::notice(&text)),
            (Progress::Notice(text), None) => output::notice(&text),
            (Progress::Trace(text), bar) => {
                let print =
                    || output::aside(&format!("{:8.3} {}", now.as_secs_f64(), escape(&text)));
                bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
            }
            (Progress::Started { mutants }, bar) => {
                let total = mutants as u64;
                *counts = Counts { total, judging_from: now, last_line: now, ..Counts::default() };
                match bar {
                    Some(bar) => {
                        bar.set_style(
                            style("{spinner} [{bar:30}] {wide_msg}").progress_chars("=> "),
                        );
                        bar.set_length(total);
                        bar.set_position(0);
                        bar.set_message(counts.describe(now));
                    }
                    None => output::aside(&format!("Judging {}", counted(total, "mutant"))),
                }
            }
            (Progress::Judged { status }, bar) => {
                counts.record(status, now);
                if let Some(bar) = bar {
                    bar.set_position(counts.judged);
                    bar.set_message(counts.describe(now));
                } else if now >= counts.last_line + LINE_INTERVAL {
                    counts.last_line = now;
                    output::aside(&counts.describe(now));
                }
            }
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid")
}

impl Counts {
    fn record(&mut self, status: Status, now: Duration) {
        self.judged += 1;
        self.unnoticed += u64::from(status.is_undetected());
        // These need no test run, so they say nothing about the pace.
        if !matches!(status, Status::NoCoverage | Status::Ignored) {
            let left = self.total.saturating_sub(self.judged);
            self.estimate.record((now - self.judging_from).as_secs_f64(), left);
        }
    }

    fn describe(&self, now: Duration) -> String {
        let Self { judged, total, unnoticed, .. } = self;
        let left = match self.estimate.seconds_left((now - self.judging_from).as_secs_f64()) {
            None => String::new(),
            Some(left @ ..55.0) => format!(", about {} s left", (left / 5.0).ceil().max(1.0) * 5.0),
            Some(left) => format!(", about {} min left", (left / 60.0).round()),
        };
        format!("{judged}/{total} judged, {unnoticed} unnoticed{left}")
    }
}

/// When the run will end, by its mean pace. It drifts towards each new guess and never jumps.
#[derive(Default)]
struct Estimate {
    tested: u64,
    updated_at: f64,
    ends_at: Option<f64>,
}

impl Estimate {
    const WARM_UP_SECONDS: f64 = 3.0;
    const WARM_UP_MUTANTS: u64 = 5;
    const SETTLING_SECONDS: f64 = 5.0;

    fn record(&mut self, now: f64, left: u64) {
        self.tested += 1;
        if now < Self::WARM_UP_SECONDS || self.tested < Self::WARM_UP_MUTANTS {
            return;
        }
        let guess = now + now / self.tested as f64 * left as f64;
        let kept = ((self.updated_at - now) / Self::SETTLING_SECONDS).exp();
        self.ends_at = Some(self.ends_at.map_or(guess, |old| kept * old + (1.0 - kept) * guess));
        self.updated_at = now;
    }

    fn seconds_left(&self, now: f64) -> Option<f64> {
        self.ends_at.map(|end| (end - now).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_uncovered_mutants_nor_a_burst_of_quick_kills_make_the_estimate_jump() {
        let mut counts = Counts { total: 1000, ..Counts::default() };
        let at = Duration::from_secs;
        (0..380).for_each(|_| counts.record(Status::NoCoverage, at(0)));
        assert_eq!(counts.describe(at(0)), "380/1000 judged, 380 unnoticed");
        (1..=20).for_each(|second| counts.record(Status::Killed, at(second)));
        assert_eq!(counts.describe(at(20)), "400/1000 judged, 380 unnoticed, about 10 min left");
        (0..20).for_each(|_| counts.record(Status::Killed, at(20)));
        assert_eq!(counts.describe(at(20)), "420/1000 judged, 380 unnoticed, about 10 min left");
    }
}
