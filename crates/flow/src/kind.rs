//! The kinds of injection, where untrusted data comes from, and which pairs are defects.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Kind {
    Command,
    Code,
    Path,
    Sql,
    NoSql,
    Redirect,
    Ssrf,
    Deserialisation,
    Pollution,
    Redos,
    Xss,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::Command,
        Self::Code,
        Self::Path,
        Self::Sql,
        Self::NoSql,
        Self::Redirect,
        Self::Ssrf,
        Self::Deserialisation,
        Self::Pollution,
        Self::Redos,
        Self::Xss,
    ];

    const fn facts(self) -> (&'static str, u16) {
        match self {
            Self::Command => ("command-injection", 78),
            Self::Code => ("code-injection", 94),
            Self::Path => ("path-traversal", 22),
            Self::Sql => ("sql-injection", 89),
            Self::NoSql => ("nosql-injection", 943),
            Self::Redirect => ("open-redirect", 601),
            Self::Ssrf => ("ssrf", 918),
            Self::Deserialisation => ("unsafe-deserialisation", 502),
            Self::Pollution => ("prototype-pollution", 1321),
            Self::Redos => ("redos", 1333),
            Self::Xss => ("xss", 79),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn cwe(self) -> u16 {
        self.facts().1
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The least that must have been made of the data for this to be a defect. A caller's value
    /// that reaches a path or an address, or reaches a sink whole, is what a library is for.
    pub(crate) fn needs(self, origin: Origin) -> Option<Form> {
        use {Kind as K, Origin as O};
        match (origin, self) {
            (O::RequestPath, K::Redirect) => Some(Form::Joined),
            (O::RequestPath, K::Ssrf)
            | (O::RequestHeader, K::Redirect)
            | (O::RequestFile, K::Path) => None,
            _ if origin < O::Page => Some(Form::Raw),
            (O::Page, K::Code | K::Xss | K::Redirect | K::Pollution)
            | (O::Archive, K::Path)
            | (O::Local, K::Code)
            | (O::Caller, K::Pollution | K::Redos | K::Deserialisation) => Some(Form::Raw),
            (O::Caller, K::Code) => Some(Form::Piece),
            (O::FileName | O::Caller | O::DeepCaller, K::Command)
            | (O::DeepCaller, K::Code)
            | (O::Caller, K::Sql) => Some(Form::Joined),
            (O::FileName | O::Caller, K::Xss) => Some(Form::Markup),
            _ => None,
        }
    }
}

impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let all = || Self::ALL.map(Self::name).join(", ");
        Self::parse(&name)
            .ok_or_else(|| format!("`{name}` is no kind of injection; the kinds are {}", all()))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Kinds(u16);

/// From `all`, `none`, or names with commas between them.
impl TryFrom<String> for Kinds {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        match &*names {
            "all" => Ok(Self::ALL),
            "none" => Ok(Self::NONE),
            _ => names.split(',').map(|name| Kind::try_from(name.trim().to_owned())).collect(),
        }
    }
}

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << Kind::ALL.len()) - 1);

    pub fn has(self, kind: Kind) -> bool {
        self & kind.into() != Self::NONE
    }

    pub(crate) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }

    pub(crate) fn without(self, kind: Kind) -> Self {
        Self(self.0 & !Self::from(kind).0)
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Self {
        Self(1 << kind as u16)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<T: IntoIterator<Item = Kind>>(kinds: T) -> Self {
        kinds.into_iter().fold(Self::NONE, |all, kind| all | kind.into())
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A body or a query, which can be an object.
    Request,
    RequestText,
    /// An upload whose name is already safe.
    RequestFile,
    RequestHeader,
    /// The address that was asked for.
    RequestPath,
    /// The browser's address bar, or a message from another window.
    Page,
    /// The names in an archive.
    Archive,
    FileName,
    /// The command line or the environment.
    Local,
    #[serde(skip)]
    Caller,
    /// The caller of a function that a library uses itself, and does not offer at its top.
    #[serde(skip)]
    DeepCaller,
}

impl Origin {
    /// Whether anyone on the network can choose the value.
    pub fn is_remote(self) -> bool {
        self <= Self::Page
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Request
            | Self::RequestText
            | Self::RequestFile
            | Self::RequestHeader
            | Self::RequestPath => "the request",
            Self::Page => "the page's address",
            Self::Archive => "an archive",
            Self::FileName => "a folder's listing",
            Self::Local => "the command line or the environment",
            Self::Caller | Self::DeepCaller => "the library's caller",
        }
    }
}

/// What has been made of untrusted data on its way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    #[default]
    #[serde(skip)]
    Raw,
    /// It was taken out of the data: a member for XSS, and otherwise a piece of a text.
    Piece,
    /// It is part of a longer text.
    Joined,
    /// That text has SQL in it.
    Sql,
    /// That text has HTML in it.
    Markup,
    /// What an untrusted key gave, which may be `Object.prototype`.
    #[serde(skip)]
    Prototype,
    /// The same, in code that goes down through an object key by key.
    #[serde(skip)]
    Descent,
}
