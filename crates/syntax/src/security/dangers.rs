//! What a guard protects against, where its shape tells that and no word does.

use super::concern::Concern;

const fn danger(cwe: u16, promise: &'static str) -> Concern {
    Concern { cwe, promise, sure: "", hints: "", values: "" }
}

pub const ADDRESSES: Concern = danger(20, "refuses other schemes and hosts");
pub const BACKTRACKING: Concern = danger(1333, "keeps a long input from stalling a pattern");
pub const CLAIMS: Concern = danger(345, "refuses a token that is from or for someone else");
pub const CODE: Concern = danger(94, "keeps input from being run as code");
pub const COMMANDS: Concern = danger(78, "keeps input from being read as a command");
pub const CREDENTIALS: Concern = danger(200, "keeps credentials from other hosts");
pub const ENCODING: Concern = danger(116, "neutralises hostile input");
pub const ENTITIES: Concern = danger(611, "keeps external entities out");
pub const FLAGS: Concern = danger(88, "keeps input from being read as an option");
pub const HEADERS: Concern = danger(693, "sends its protective headers");
pub const LINES: Concern = danger(93, "keeps input from starting a line of its own");
pub const LINKS: Concern = danger(59, "keeps links from leading out of their folder");
pub const LOADING: Concern = danger(502, "keeps data from being run as code");
pub const NULL_BYTES: Concern = danger(158, "refuses a null byte");
pub const PATTERNS: Concern = danger(1333, "keeps input from being read as a pattern");
pub const SQL: Concern = danger(89, "keeps input from being read as SQL");
