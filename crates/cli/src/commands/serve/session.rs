//! One client's JSON-RPC: answers its requests, and runs its mutation tests one at a time.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use incisor_host::{interrupt, lock};
use incisor_model::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::methods::Methods;
use super::targets::Targets;
use super::{TICK, wire};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
/// These two are the Language Server Protocol's, as this one names none.
const CANCELLED: i32 = -32800;
const FAILED: i32 = -32803;

type Answer = std::result::Result<Value, (i32, String)>;

enum Event {
    Frame(Vec<u8>),
    /// The client sends no more, perhaps with the reason why it cannot be understood.
    Closed(Option<io::Error>),
    /// `None` for a test that was interrupted.
    Tested(Result<Option<Value>>),
}

#[derive(Clone)]
struct Test {
    id: Value,
    targets: Targets,
    is_cancelled: bool,
}

/// `None` once the client has stopped listening.
struct Client<W>(Mutex<Option<W>>);

struct Session<'a, W> {
    methods: Methods<'a>,
    client: &'a Client<W>,
    running: Option<Test>,
    waiting: VecDeque<Test>,
}

/// Returns when the input has ended and all of it is answered, or at a signal.
pub fn serve(
    methods: Methods<'_>,
    input: impl Read + Send + 'static,
    output: impl Write + Send,
) -> Result<()> {
    let (sender, events) = mpsc::channel();
    listen(input, sender.clone());
    let client = &Client(Mutex::new(Some(output)));
    let mut session = Session { methods, client, running: None, waiting: VecDeque::new() };
    let mut ending = None;
    std::thread::scope(|scope| {
        loop {
            match events.recv_timeout(TICK) {
                Ok(Event::Frame(bytes)) => session.hear(&bytes),
                Ok(Event::Closed(error)) => ending = Some(error),
                Ok(Event::Tested(result)) => session.finish(result),
                Err(_) => {}
            }
            if session.running.is_some() {
                continue;
            }
            if interrupt::is_signalled() || lock(&client.0).is_none() {
                break;
            }
            session.running = session.waiting.pop_front();
            match session.running.clone() {
                Some(Test { targets, .. }) => {
                    interrupt::resume();
                    let sender = sender.clone();
                    scope.spawn(move || {
                        sender.send(Event::Tested(test(methods, &targets, client))).ok()
                    });
                }
                None if ending.is_some() => break,
                None => {}
            }
        }
    });
    ending.flatten().map_or(Ok(()), |error| {
        Err(Error::input(
            format!("a message of the client's cannot be read: {error}"),
            "Start each message with `Content-Length: BYTES` and an empty line.",
        ))
    })
}

/// The thread is left behind if it still waits for input at the end.
fn listen(input: impl Read + Send + 'static, events: Sender<Event>) {
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        let error = loop {
            match wire::read(&mut input) {
                Ok(Some(bytes)) => drop(events.send(Event::Frame(bytes))),
                ended => break ended.err(),
            }
        };
        events.send(Event::Closed(error)).ok()
    });
}

fn test(
    methods: Methods<'_>,
    targets: &Targets,
    client: &Client<impl Write + Send>,
) -> Result<Option<Value>> {
    let progress = |result: Value| {
        client.send(
            json!({ "jsonrpc": "2.0", "method": "reportMutationTestProgress", "params": result }),
        );
    };
    // A client that got no answer would wait for ever.
    let work = std::panic::AssertUnwindSafe(|| methods.mutation_test(targets, &progress));
    std::panic::catch_unwind(work).unwrap_or_else(|_| {
        Err(Error::unmeasured("incisor has crashed", "Report it, with the server's log."))
    })
}

impl<W: Write> Session<'_, W> {
    fn hear(&mut self, bytes: &[u8]) {
        let message: Value = match serde_json::from_slice(bytes) {
            Ok(message) => message,
            Err(error) => {
                return self.client.answer(&Value::Null, Err((PARSE_ERROR, error.to_string())));
            }
        };
        let (id, params) = (message.get("id"), &message["params"]);
        let answer = match (message["method"].as_str(), id) {
            (None, _) => Err((INVALID_REQUEST, "a request is one object, with a `method`".into())),
            (Some("$/cancelRequest"), None) => return self.cancel(&params["id"]),
            (Some(_), None) => return,
            (Some("configure"), _) => {
                parse(params).and_then(|it| self.methods.configure(&it).map_err(failed))
            }
            (Some("discover"), _) => {
                parse(params).and_then(|it| self.methods.discover(&it).map_err(failed))
            }
            (Some("mutationTest"), Some(id)) => match parse(params) {
                Ok(targets) => {
                    return self.enqueue(Test { id: id.clone(), targets, is_cancelled: false });
                }
                Err(error) => Err(error),
            },
            (Some(other), _) => Err((NO_SUCH_METHOD, format!("there is no method `{other}`"))),
        };
        self.client.answer(id.unwrap_or(&Value::Null), answer);
    }

    /// The plug-in does not tell when its user stops a run. So single mutants go ahead of whole files,
    /// which afterwards go on from the journal.
    fn enqueue(&mut self, test: Test) {
        if !test.targets.is_narrow() {
            return self.waiting.push_back(test);
        }
        self.waiting.insert(self.narrow_ones(), test);
        if self.running.as_ref().is_some_and(|it| !it.targets.is_narrow()) {
            interrupt::cancel();
        }
    }

    /// They are at the front of the queue.
    fn narrow_ones(&self) -> usize {
        self.waiting.iter().take_while(|it| it.targets.is_narrow()).count()
    }

    fn cancel(&mut self, id: &Value) {
        if let Some(test) = self.running.as_mut().filter(|it| it.id == *id) {
            test.is_cancelled = true;
            interrupt::cancel();
        } else if let Some(at) = self.waiting.iter().position(|it| it.id == *id) {
            self.waiting.remove(at);
            self.client.answer(id, Err(cancelled()));
        }
    }

    fn finish(&mut self, result: Result<Option<Value>>) {
        let Some(test) = self.running.take() else { return };
        let answer = match result {
            Ok(Some(result)) => Ok(result),
            Err(error) if !interrupt::requested() => Err(failed(error)),
            _ if test.is_cancelled || interrupt::is_signalled() => Err(cancelled()),
            _ if interrupt::requested() => return self.waiting.insert(self.narrow_ones(), test),
            _ => Err((FAILED, "the run was interrupted".into())),
        };
        self.client.answer(&test.id, answer);
    }
}

impl<W: Write> Client<W> {
    fn answer(&self, id: &Value, answer: Answer) {
        self.send(match answer {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err((code, message)) => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
            }
        });
    }

    fn send(&self, message: Value) {
        if lock(&self.0).take_if(|output| wire::write(output, &message).is_err()).is_some() {
            interrupt::cancel();
        }
    }
}

fn parse<T: DeserializeOwned + Default>(params: &Value) -> std::result::Result<T, (i32, String)> {
    let parsed = Option::<T>::deserialize(params).map(Option::unwrap_or_default);
    parsed.map_err(|error| (INVALID_PARAMS, error.to_string()))
}

fn failed(error: Error) -> (i32, String) {
    (FAILED, error.to_string())
}

fn cancelled() -> (i32, String) {
    (CANCELLED, "the run was cancelled".into())
}
