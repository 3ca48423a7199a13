//! What a file's path says about the credentials in it.

use incisor_model::among;
use incisor_project::Ecosystem;
use incisor_project::path::name;
use incisor_syntax::words;

/// Formats that hold anything, and are settings only by their name or folder.
const DATA: &str = "json jsonc json5 yml yaml toml";
const SETTINGS: &str = "config configs configuration conf settings appsettings application secret \
    secrets credentials env environments compose stack values database db prod production staging \
    deploy deployment k8s kubernetes helm ansible vars serverless wrangler fly render";
/// Their values are shown to people, and are nobody's credentials.
const TEMPLATES: &str = "example examples sample samples template tmpl dist locale locales i18n \
    translations lang messages openapi swagger schema postman";
const DEVELOPMENT: &str = "dev devel development local localhost test tests testing e2e ci \
    override debug demo snakeoil";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Code,
    Settings,
    /// Only what looks random counts here.
    Data,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Template,
    /// A key to a service is as real here as anywhere. A password or a signing key is not.
    Development,
    Any,
    Production,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub form: Form,
    pub stage: Stage,
    /// Its path says so, as that of a certificate for `localhost` does.
    pub names_development: bool,
}

impl Place {
    pub const CODE: Self = Self { form: Form::Code, stage: Stage::Any, names_development: false };

    pub fn of(path: &str, is_helper: bool) -> Self {
        let (all, own) = (words(path), words(name(path)));
        let has = |words: &[String], list| words.iter().any(|word| among(list, word));
        let extension = own.last().map_or("", String::as_str);
        let form = match extension {
            _ if Ecosystem::of(path).is_some() => Form::Code,
            // Declarations of types.
            "ts" | "mts" | "cts" => Form::Code,
            "sh" | "bash" | "tf" => Form::Data,
            _ if among(DATA, extension) && !has(&all, SETTINGS) => Form::Data,
            _ => Form::Settings,
        };
        // The folders of code are named for features, such as `demo` or `local`.
        let telling = if form == Form::Code { &own } else { &all };
        let names_development = has(telling, DEVELOPMENT);
        let stage = match form {
            Form::Settings | Form::Data if has(&all, TEMPLATES) => Stage::Template,
            _ if is_helper || names_development => Stage::Development,
            _ if has(telling, "prod production") => Stage::Production,
            _ => Stage::Any,
        };
        Self { form, stage, names_development }
    }
}
