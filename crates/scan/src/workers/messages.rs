//! What a worker and its parent say to each other, each message a line of JSON.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Sources;
use crate::client::{self, Call, Client, Relay, Reply};
use crate::{Detection, Settings, dependencies, mediation};

#[derive(Serialize, Deserialize)]
pub enum Order {
    Begin(Box<Brief>),
    /// The sources for the runs that follow.
    Load(Sources),
    /// The detectors with these ids.
    Run(Vec<String>),
    /// To the call with this number.
    Reply(u64, Reply),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Call(u64, Call),
    Done(Vec<Detection>),
    Failed(String),
}

pub fn line(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("messages hold only plain data")
}

/// The settings from which detectors are built. Paths go as bytes, since they need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    root: OsString,
    project: Option<OsString>,
    definitions_root: Option<OsString>,
    include: Vec<String>,
    exclude: Vec<String>,
    folder: Option<String>,
    categories: Vec<String>,
    aliases: Vec<(String, String)>,
    mediation: Vec<mediation::Rule>,
    guards: Vec<String>,
    rolls: Option<u32>,
    first_roll: u32,
    depth: Option<usize>,
    sanitisers: Vec<String>,
    advisories: Vec<OsString>,
    api: Option<String>,
    models: client::Settings,
    client_root: OsString,
}

impl Brief {
    pub fn of(root: &Path, settings: &Settings) -> Self {
        // Named one by one, so that a new setting cannot be forgotten here.
        let Settings {
            project,
            definitions_root,
            include,
            exclude,
            folder,
            categories,
            aliases,
            mediation,
            guards,
            rolls,
            first_roll,
            depth,
            dependencies: dependencies::Settings { advisories, api },
            client,
            disabled: _,
            bands: _,
            only: _,
            fail_on: _,
            taxonomy: _,
            libraries: _,
            sanitisers,
        } = settings.clone();
        Self {
            root: root.into(),
            project: project.map(Into::into),
            definitions_root: definitions_root.map(Into::into),
            include,
            exclude,
            folder,
            categories,
            aliases,
            mediation,
            guards,
            rolls,
            first_roll,
            depth,
            sanitisers,
            advisories: advisories.into_iter().map(Into::into).collect(),
            api,
            models: client.settings.clone(),
            client_root: client.root.clone().into(),
        }
    }

    pub fn unpack(self, relay: Relay) -> (PathBuf, Settings) {
        let client = Client::new(self.models, Path::new(&self.client_root)).through(relay);
        let advisories = self.advisories.into_iter().map(Into::into).collect();
        let settings = Settings {
            project: self.project.map(Into::into),
            definitions_root: self.definitions_root.map(Into::into),
            include: self.include,
            exclude: self.exclude,
            folder: self.folder,
            categories: self.categories,
            aliases: self.aliases,
            mediation: self.mediation,
            guards: self.guards,
            rolls: self.rolls,
            first_roll: self.first_roll,
            depth: self.depth,
            sanitisers: self.sanitisers,
            dependencies: dependencies::Settings { advisories, api: self.api },
            client: Arc::new(client),
            ..Settings::default()
        };
        (self.root.into(), settings)
    }
}
