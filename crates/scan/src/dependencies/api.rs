//! Asks an OSV API about packages. It is sent their names and versions, and nothing else.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::Response;

use super::advisory::Advisory;
use super::database::{Database, MAX_ADVISORY_BYTES};
use super::ecosystem::Ecosystem;
use super::lockfile::Package;
use crate::http::pace::{Interrupted, LONGEST_WAIT, Pace, backoff, retry_after, sleep};
use crate::http::{self, lasting};

const TIMEOUT: Duration = Duration::from_secs(60);
const QUERIES_PER_REQUEST: usize = 1000;
const MAX_PAGES: usize = 100;
const CONNECTIONS: usize = 8;
const RETRIES: u32 = 3;
/// After this many failed requests in a row, the rest are not tried. Finding the one query of a
/// thousand that the server objects to takes 11.
const PATIENCE: u32 = 16;

#[derive(Deserialize)]
struct Batch {
    results: Vec<Page>,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    vulns: Vec<Mention>,
    #[serde(default)]
    next_page_token: String,
}

#[derive(Deserialize)]
struct Mention {
    id: String,
}

enum Failure {
    /// The request is too large, or a part of it is invalid.
    Rejected(String),
    Other(String),
}

struct Api<'a> {
    agent: ureq::Agent,
    url: &'a str,
    pace: Pace,
    failed_in_a_row: AtomicU32,
    given_up: OnceLock<String>,
}

/// Adds the records that the API names, as far as they can be had. They are judged like local ones.
pub fn ask(url: &str, packages: &[Package], database: &mut Database) {
    let url = url.trim_end_matches('/').trim_end_matches("/v1");
    database.covered.extend(Ecosystem::ALL);
    let mut problems = Vec::new();
    match http::agent(url, TIMEOUT) {
        Ok(agent) => {
            let (pace, failed_in_a_row, given_up) = Default::default();
            let api = Api { agent, url, pace, failed_in_a_row, given_up };
            let ids = api.ids(packages, &mut problems);
            for record in api.records(&ids) {
                database.read += usize::from(record.is_ok());
                database.advisories.extend(record.map_err(|why| problems.push(why)));
            }
        }
        Err(why) => problems.push(why),
    }
    // The rest of the address may hold a password.
    let host = http::host(url).unwrap_or_default();
    problems.dedup();
    database.problems.extend(problems.iter().map(|why| format!("the OSV API at {host}: {why}")));
}

impl Api<'_> {
    fn ids(&self, packages: &[Package], problems: &mut Vec<String>) -> Vec<String> {
        let distinct: BTreeSet<_> =
            packages.iter().map(|it| (it.ecosystem.name(), &it.name, &it.version)).collect();
        let query = |(ecosystem, name, version)| json!({"package": {"ecosystem": ecosystem, "name": name}, "version": version});
        let mut queries: Vec<_> = distinct.into_iter().map(query).collect();
        let mut ids = BTreeSet::new();
        for _ in 0..MAX_PAGES {
            let mut unfinished = Vec::new();
            for batch in queries.chunks(QUERIES_PER_REQUEST) {
                for (query, page) in self.pages(batch, problems) {
                    ids.extend(page.vulns.into_iter().map(|mention| mention.id));
                    if !page.next_page_token.is_empty() {
                        let mut query = query.clone();
                        query["page_token"] = page.next_page_token.into();
                        unfinished.push(query);
                    }
                }
            }
            queries = unfinished;
        }
        if !queries.is_empty() {
            problems.push(format!("its answer did not end after {MAX_PAGES} pages"));
        }
        Vec::from_iter(ids)
    }

    /// The queries that were answered, each with its answer.
    fn pages<'q>(&self, batch: &'q [Value], problems: &mut Vec<String>) -> Vec<(&'q Value, Page)> {
        let why = match self.call("querybatch", Some(&json!({ "queries": batch }).to_string())) {
            Ok(Batch { results }) if results.len() == batch.len() => {
                return batch.iter().zip(results).collect();
            }
            Ok(Batch { results }) => format!("{} answers came", results.len()),
            Err(Failure::Rejected(_)) if batch.len() > 1 => {
                let halves = batch.chunks(batch.len().div_ceil(2));
                return halves.flat_map(|half| self.pages(half, problems)).collect();
            }
            Err(Failure::Rejected(why) | Failure::Other(why)) => why,
        };
        let asked = match batch {
            [only] => only["package"]["name"].as_str().unwrap_or_default().to_owned(),
            _ => format!("{} packages", batch.len()),
        };
        problems.push(format!("{asked} not checked: {why}"));
        Vec::new()
    }

    fn records(&self, ids: &[String]) -> Vec<Result<Advisory, String>> {
        let record = |id: &String| {
            if !id.chars().all(|it| it.is_ascii_alphanumeric() || "-_:.".contains(it)) {
                return Err(format!("{id:?} is not an advisory's id"));
            }
            match self.call::<Advisory>(&format!("vulns/{id}"), None) {
                Ok(record) if record.affected.is_empty() && record.withdrawn.is_none() => {
                    Err(format!("{id} does not say what it affects"))
                }
                Ok(record) => Ok(record),
                Err(Failure::Rejected(why) | Failure::Other(why)) => {
                    Err(format!("{id} affects a package, but cannot be fetched: {why}"))
                }
            }
        };
        thread::scope(|scope| {
            let shares = ids.chunks(ids.len().div_ceil(CONNECTIONS).max(1));
            let fetch = |share: &[String]| share.iter().map(record).collect::<Vec<_>>();
            let workers: Vec<_> = shares.map(|share| scope.spawn(move || fetch(share))).collect();
            let lost = |_| vec![Err("a request was lost".into())];
            workers.into_iter().flat_map(|worker| worker.join().unwrap_or_else(lost)).collect()
        })
    }

    fn call<T: DeserializeOwned>(&self, path: &str, body: Option<&str>) -> Result<T, Failure> {
        if let Some(why) = self.given_up.get() {
            return Err(Failure::Other(why.clone()));
        }
        let result = self.persist(&format!("{}/v1/{path}", self.url), body);
        match &result {
            Ok(_) => self.failed_in_a_row.store(0, Relaxed),
            Err(Failure::Rejected(why) | Failure::Other(why)) => {
                if self.failed_in_a_row.fetch_add(1, Relaxed) + 1 >= PATIENCE {
                    self.give_up(why.clone());
                }
            }
        }
        serde_json::from_slice(&result?).map_err(|error| Failure::Other(error.to_string()))
    }

    /// Tries again after a lost connection, a rate limit or a server's error.
    fn persist(&self, url: &str, body: Option<&str>) -> Result<Vec<u8>, Failure> {
        let mut failures = 0;
        loop {
            failures += 1;
            self.pace.wait()?;
            let response = match self.send(url, body) {
                Ok(response) => response,
                Err(error) if let Some(why) = lasting(&error) => return Err(self.give_up(why)),
                Err(error) if failures > RETRIES => return Err(Failure::Other(error.to_string())),
                // A connection that was kept open is often found closed.
                Err(_) if failures == 1 => continue,
                Err(_) => {
                    sleep(backoff(failures - 1))?;
                    continue;
                }
            };
            let why = format!("status {}", response.status());
            let advice = retry_after(response.headers(), "", Timestamp::now());
            match response.status().as_u16() {
                200..=299 => {
                    self.pace.answered();
                    return Ok(response.into_body());
                }
                400 | 413 => return Err(Failure::Rejected(why)),
                _ if let Some(wait) = advice.filter(|wait| *wait > LONGEST_WAIT) => {
                    return Err(
                        self.give_up(format!("{why}; it asks to wait {} s", wait.as_secs()))
                    );
                }
                429 if self.pace.limited(advice, failures, RETRIES, Instant::now()) => {}
                408 | 500.. if failures <= RETRIES => match advice {
                    Some(wait) => self.pace.pause(wait),
                    None => sleep(backoff(failures))?,
                },
                _ => return Err(Failure::Other(why)),
            }
        }
    }

    fn send(&self, url: &str, body: Option<&str>) -> Result<Response<Vec<u8>>, ureq::Error> {
        let response = match body {
            Some(body) => self.agent.post(url).content_type("application/json").send(body),
            None => self.agent.get(url).call(),
        };
        let (head, mut body) = response?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_ADVISORY_BYTES).read_to_vec()?))
    }

    fn give_up(&self, why: String) -> Failure {
        Failure::Other(self.given_up.get_or_init(|| why).clone())
    }
}

impl From<Interrupted> for Failure {
    fn from(_: Interrupted) -> Self {
        Self::Other("interrupted".into())
    }
}
