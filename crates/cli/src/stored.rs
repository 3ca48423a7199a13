//! The results that `scan`, `payloads` and `bench` keep in `.incisor/`, each with what it was made from.

use incisor_model::{Inputs, Result};
use incisor_report::html::Caveat;
use incisor_report::{OutputKind, pretty};
use incisor_scan::stored::Format;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::attempt::failure_after;
use crate::config::Config;
use crate::destination::Destination;
use crate::inputs::{self, Subject};
use crate::output;
use crate::project::Project;

/// The fields that are stored beside a result's own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The paths that were asked for: those of a scan, or the folder of a bench's cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    pub inputs: Option<Inputs>,
}

/// A checkout that cannot be written to can still be measured.
pub fn store(project: &Project, name: &str, result: &impl Serialize, origin: &Origin) {
    #[derive(Serialize)]
    struct Stored<'a, T> {
        #[serde(flatten)]
        result: &'a T,
        #[serde(flatten)]
        origin: &'a Origin,
    }
    let path = project.output_dir().join(name);
    let stored = Destination::claim(project, &path, OutputKind::StoredResult, &[])
        .and_then(|file| file.write(&pretty(&Stored { result, origin })));
    if let Err(error) = stored {
        output::notice(&format!("the result was not stored: {}", error.message));
    }
}

pub fn read<T: DeserializeOwned>(
    project: &Project,
    name: &str,
    version: u32,
) -> Result<Option<(T, Origin)>> {
    let remedy = "Remove it, or run the command that wrote it again.";
    let (format, path) =
        (Format { what: "a stored result", remedy, version }, project.output_dir().join(name));
    path.exists().then(|| Ok((format.read(&path)?, format.read(&path)?))).transpose()
}

impl Origin {
    /// Says so if the result in the file `name` is not known to be current.
    pub fn doubt(
        &self,
        project: &Project,
        config: &Config,
        name: &str,
        subject: Subject<'_>,
    ) -> Result<Option<Caveat>> {
        let command = format!("`incisor {}`", name.trim_end_matches(".json"));
        let Some(then) = &self.inputs else {
            let why = format!("the result of {command} does not record what it was made from");
            return Ok(Some(("Unverified", why)));
        };
        let changed = inputs::changed_since(then, project, config, subject)?;
        let cause = failure_after(project, &project.output_dir().join(name)).or(changed);
        Ok(cause.map(|cause| ("Stale", format!("since the last {command}, {cause}"))))
    }
}
