//! The form of a file that describes a library.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_saphyr::{Location, Spanned};

use crate::kind::{Form, Kind, Kinds, Origin};

const VERSION: u32 = 1;

pub type Text = Spanned<String>;
/// A line and column, and what is wrong there.
pub type Fault = (String, String);
/// A tiny project: each file's text by its path.
pub type Sample = BTreeMap<String, String>;

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    JavaScript,
    Python,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct File {
    version: Option<Spanned<u32>>,
    pub language: Language,
    #[serde(default)]
    pub types: BTreeMap<String, Vec<Text>>,
    #[serde(default)]
    pub handlers: Vec<Handler>,
    #[serde(default)]
    pub routes: Vec<Text>,
    #[serde(default)]
    pub sources: BTreeMap<Origin, Vec<Text>>,
    #[serde(default)]
    pub sinks: BTreeMap<Kind, Vec<Written>>,
    #[serde(default)]
    pub sanitisers: BTreeMap<Kinds, Vec<Text>>,
    #[serde(default)]
    pub guards: BTreeMap<Kinds, Vec<Text>>,
    #[serde(default)]
    pub wrappers: Vec<Text>,
    #[serde(default)]
    pub propagators: Vec<Text>,
    #[serde(default)]
    pub inert: Vec<Text>,
    #[serde(default)]
    pub validators: Vec<Text>,
    #[serde(default)]
    pub canaries: BTreeMap<Kind, Vec<Sample>>,
    #[serde(default)]
    pub anti_canaries: BTreeMap<Kind, Vec<Sample>>,
}

/// Functions that a framework calls, told by their names. Each text has choices, as in `a|b`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handler {
    /// The names of parameters that follow one another.
    #[serde(default)]
    pub parameters: Vec<String>,
    pub function: Option<String>,
    /// How the file's name starts.
    pub file: Option<String>,
    /// One for each of those parameters, or else for the first ones. `-` is none.
    pub types: Vec<String>,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Written(Spanned<Sink>);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sink {
    #[serde(default)]
    call: Vec<Text>,
    #[serde(default)]
    pub store: Vec<Text>,
    /// The sink is what the functions that this call registers return.
    #[serde(default)]
    pub handler: Vec<Text>,
    #[serde(default = "first")]
    pub arguments: Vec<Argument>,
    /// The items and the values of a list or an object there count too.
    #[serde(default)]
    pub inside: bool,
    /// Words, of which the call must have one, and of which it must have none.
    #[serde(default)]
    pub with: Vec<String>,
    #[serde(default)]
    pub unless: Vec<String>,
    #[serde(default)]
    pub(crate) needs: Form,
    #[serde(default)]
    pub remote_only: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a position or a name")]
pub enum Argument {
    Position(usize),
    /// A keyword or an option, `this`, or `*` for every position.
    Name(String),
}

fn first() -> Vec<Argument> {
    vec![Argument::Position(0)]
}

impl File {
    pub fn read(text: &str) -> Result<Self, Fault> {
        /// As much as every version of the format has in common.
        #[derive(Deserialize)]
        struct Envelope {
            version: Option<Spanned<u32>>,
        }
        let read = serde_saphyr::from_str::<Self>(text);
        let version = match &read {
            Ok(file) => file.version.clone(),
            Err(_) => serde_saphyr::from_str::<Envelope>(text).ok().and_then(|it| it.version),
        };
        if let Some(it) = version.filter(|it| it.value > VERSION) {
            return Err(fault(
                &it,
                format!("it has format {}; this incisor reads {VERSION}", it.value),
            ));
        }
        read.map_err(|error| {
            let message = error.without_snippet().to_string();
            let why = message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why);
            (place(error.location()), why.to_owned())
        })
    }
}

impl std::ops::Deref for Written {
    type Target = Spanned<Sink>;

    fn deref(&self) -> &Spanned<Sink> {
        &self.0
    }
}

impl Written {
    pub fn paths(&self) -> Result<&[Text], Fault> {
        let all = [&self.value.call, &self.value.store, &self.value.handler];
        match all.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ => Err(fault(self, "a sink has exactly one of `call`, `store` and `handler`".into())),
        }
    }
}

pub fn fault<T>(it: &Spanned<T>, why: String) -> Fault {
    (place(Some(it.referenced)), why)
}

fn place(location: Option<Location>) -> String {
    let (line, column) = location.map_or((1, 1), |it| (it.line().max(1), it.column().max(1)));
    format!("{line}:{column}")
}
