//! When to ask a service again: after its rate limit, or after a fault that may pass.

use std::hash::{BuildHasher, RandomState};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use incisor_host::interrupt;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use ureq::http::HeaderMap;

/// The longest that an interrupt goes unnoticed.
pub const TICK: Duration = Duration::from_millis(50);
/// A server that asks for a longer wait has shut us out.
pub const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// Services count requests and tokens by the minute.
const WINDOW: Duration = Duration::from_secs(61);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For a request that is turned away while others get through.
const MOST_FAILURES: u32 = 20;

/// As OpenAI, Azure, Groq and Gemini put it in a message.
static WAIT_IN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms][a-z]*))+)";
    Regex::new(pattern).expect("the tests compile this pattern")
});

/// Shared by all requests to one service, since a rate limit holds for them all.
#[derive(Default)]
pub struct Pace(Mutex<Pauses>);

#[derive(Default)]
struct Pauses {
    until: Option<Instant>,
    /// When the first began, and how many there have been, since the last answer.
    streak: Option<(Instant, u32)>,
}

pub struct Interrupted;

impl Pace {
    pub fn wait(&self) -> Result<(), Interrupted> {
        // Another request may make the pause longer meanwhile.
        while let Some(left) = self.left(Instant::now()) {
            sleep(left)?;
        }
        Ok(())
    }

    pub fn answered(&self) {
        self.pauses().streak = None;
    }

    pub fn pause(&self, length: Duration) {
        let mut pauses = self.pauses();
        pauses.until = pauses.until.max(Some(Instant::now() + length));
    }

    /// Pauses after a 429 for a request that has now failed `failures` times, and says whether it
    /// may be tried again. The last of `retries` pauses in a row ends only when the minute is over.
    pub fn limited(
        &self,
        advice: Option<Duration>,
        failures: u32,
        retries: u32,
        now: Instant,
    ) -> bool {
        let mut pauses = self.pauses();
        // Requests that were under way together have met the same limit.
        let is_new = pauses.until.is_none_or(|until| until <= now);
        let (since, count) = pauses.streak.get_or_insert((now, 0));
        *count = (*count + u32::from(is_new)).max(1);
        if failures > MOST_FAILURES || failures > retries && *count > retries {
            return false;
        }
        let length = advice.unwrap_or_else(|| backoff(2 * *count + 1));
        let end = match *count == retries && !length.is_zero() {
            true => (now + length).max(*since + WINDOW),
            false => now + length,
        };
        pauses.until = pauses.until.max(Some(end));
        true
    }

    fn left(&self, now: Instant) -> Option<Duration> {
        self.pauses().until?.checked_duration_since(now)
    }

    fn pauses(&self) -> MutexGuard<'_, Pauses> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Doubles each time, less up to a quarter so that waiting requests do not return together.
pub fn backoff(failures: u32) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(failures - 1));
    full.min(LONGEST_BACKOFF) * (100 - RandomState::new().hash_one(failures) as u32 % 25) / 100
}

pub fn sleep(length: Duration) -> Result<(), Interrupted> {
    let end = Instant::now() + length;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        if interrupt::requested() {
            return Err(Interrupted);
        }
        std::thread::sleep(left.min(TICK));
    }
    Ok(())
}

/// How long a response asks to wait: in milliseconds, in seconds, by a date, or else in its text.
pub fn retry_after(headers: &HeaderMap, text: &str, now: Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name| header(name)?.parse::<f64>().ok();
    let until_date = || {
        let date =
            jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?);
        Some((date.ok()?.as_second() - now.as_second()) as f64)
    };
    let in_words = || WAIT_IN_WORDS.captures(text)?[1].parse::<SignedDuration>().ok();
    let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(until_date)
        .or_else(|| Some(in_words()?.as_secs_f64()))?;
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        let now: Timestamp = "2026-01-05T10:00:00Z".parse().unwrap();
        for (name, value, milliseconds) in [
            ("retry-after", "7", Some(7000)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "Mon, 05 Jan 2026 10:00:30 GMT", Some(30_000)),
            ("retry-after", "Mon, 05 Jan 2026 09:00:00 GMT", Some(0)),
            ("retry-after", "soon", None),
            ("text", "Please try again in 1m9.5s. Visit", Some(69_500)),
            ("text", "Please try again in 250ms.", Some(250)),
            ("text", "Please retry after 20 seconds.", Some(20_000)),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(retry_after(&headers, value, now), milliseconds.map(Duration::from_millis));
        }
    }

    /// The seconds after which four requests that are always turned away give up.
    fn patience(advice: Option<u64>, retries: u32) -> u64 {
        let (pace, start) = (Pace::default(), Instant::now());
        let (advice, mut now, mut failures) = (advice.map(Duration::from_secs), start, 1);
        while (0..4).all(|_| pace.limited(advice, failures, retries, now)) {
            now += pace.left(now).unwrap();
            failures += 1;
        }
        assert_eq!(failures, retries + 1);
        (now - start).as_secs()
    }

    #[test]
    fn a_rate_limit_is_not_given_up_before_its_minute_is_over() {
        let seconds = [(None, 3), (None, 1), (Some(1), 3), (Some(40), 3), (Some(0), 3), (None, 0)]
            .map(|(advice, retries)| patience(advice, retries));
        assert_eq!(seconds, [61, 61, 61, 120, 0, 0]);
    }

    #[test]
    fn a_request_keeps_its_turn_while_others_are_answered_but_not_for_ever() {
        let (pace, now) = (Pace::default(), Instant::now());
        let may_go_on = |&failures: &u32| {
            pace.answered();
            pace.limited(Some(Duration::ZERO), failures, 3, now)
        };
        assert_eq!((1..).take_while(may_go_on).last(), Some(MOST_FAILURES));
    }
}
