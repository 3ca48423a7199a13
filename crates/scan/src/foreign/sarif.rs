//! One run of a SARIF 2.1.0 log.

use incisor_model::Severity;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Foreign, Reported, items, number, text};
use crate::taxonomy::cwe_number;

/// Bases can name each other in a circle.
const MOST_BASES: usize = 16;

pub fn read_run(run: &Value, foreign: &mut Foreign) -> Result<(), String> {
    for invocation in items(&run["invocations"]) {
        let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
        let notices = lists.iter().flat_map(|key| items(&invocation[key]));
        // A file that a tool could not parse is often only a warning to it.
        let grave = notices.filter(|it| it["level"] != "note" && it["level"] != "none");
        foreign
            .faults
            .extend(grave.map(|it| text(&it["message"]["text"]).unwrap_or("an error".into())));
        if invocation["executionSuccessful"] == false && foreign.faults.is_empty() {
            foreign.faults.push("it says that it did not succeed".into());
        }
    }
    if items(&run["externalPropertyFileReferences"]["results"]).next().is_some() {
        foreign.faults.push("it keeps results in other files, which are not read".into());
    }
    // In SARIF, absent results mean that the tool did not get as far as looking.
    for result in run["results"].as_array().ok_or("a SARIF run has no `results`")? {
        let is_accepted = |it: &Value| it["status"].is_null() || it["status"] == "accepted";
        if matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
            || result["baselineState"] == "absent"
            || items(&result["suppressions"]).any(is_accepted)
        {
            continue;
        }
        match read_result(run, result) {
            Some(finding) => foreign.findings.push(finding),
            None => foreign.faults.push(format!("a result names no file: {}", result["message"])),
        }
    }
    Ok(())
}

fn read_result(run: &Value, result: &Value) -> Option<Reported> {
    let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
    let reference = Reference { id, index: &result["ruleIndex"], rest: &result["rule"] };
    let (component, rule) = reference.find(run).unwrap_or((&Value::Null, &Value::Null));
    let id = id.or(rule["id"].as_str()).map(str::to_owned);
    let place = &result["locations"][0]["physicalLocation"];
    Some(Reported {
        file: file(run, &place["artifactLocation"])?,
        line: number(&place["region"]["startLine"]).unwrap_or(1),
        end_line: number(&place["region"]["endLine"]),
        text: message(&result["message"], component, rule).or(id.clone()).unwrap_or_default(),
        rule: id,
        class: text(&result["properties"]["class"]),
        cwe: weaknesses(result).chain(weaknesses(rule)).collect(),
        severity: severity(run, result, rule),
        resolution: None,
    })
}

/// Names a rule of the tool's driver or of one of its extensions.
struct Reference<'a> {
    id: Option<&'a str>,
    index: &'a Value,
    /// The `reportingDescriptorReference`.
    rest: &'a Value,
}

impl Reference<'_> {
    /// The rule, after the component that has it.
    fn find<'r>(&self, run: &'r Value) -> Option<(&'r Value, &'r Value)> {
        let (driver, extensions) = (&run["tool"]["driver"], &run["tool"]["extensions"]);
        let all = || [driver].into_iter().chain(items(extensions));
        let wanted = &self.rest["toolComponent"];
        let named = at(extensions, &wanted["index"])
            .or_else(|| all().find(|it| shares(it, wanted, "guid") || shares(it, wanted, "name")));
        let component = named.unwrap_or(driver);
        let rules = &component["rules"];
        let indexed = at(rules, &self.rest["index"]).or(at(rules, self.index));
        let is_its_id = |rule: &&Value| self.id.is_some() && rule["id"].as_str() == self.id;
        // A result's id may go on below its rule's, as in `CA5350/md5`.
        let is_above = |rule: &&Value| {
            let below = self.id.zip(rule["id"].as_str()).and_then(|(id, its)| id.strip_prefix(its));
            below.is_some_and(|below| below.starts_with('/'))
        };
        let search = |test: &dyn Fn(&&Value) -> bool| {
            let mut components = [component].into_iter().chain(all());
            components.find_map(|it| Some((it, items(&it["rules"]).find(test)?)))
        };
        (indexed.filter(is_its_id).map(|rule| (component, rule)))
            .or_else(|| search(&is_its_id))
            .or_else(|| search(&|rule| shares(rule, self.rest, "guid")))
            .or(indexed.map(|rule| (component, rule)))
            .or_else(|| search(&is_above))
    }
}

fn at<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    list.get(index.as_u64()? as usize)
}

fn shares(one: &Value, other: &Value, key: &str) -> bool {
    one[key].is_string() && one[key] == other[key]
}

/// The most exact measure first: `level` has no value above `error`.
fn severity(run: &Value, result: &Value, rule: &Value) -> Option<Severity> {
    let word = |value: &Value| value.as_str().and_then(Severity::parse);
    let scored = |item: &Value| {
        let value = &item["properties"]["security-severity"];
        let score = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        match score {
            Some(9.0..) => Some(Severity::Critical),
            Some(7.0..) => Some(Severity::High),
            Some(4.0..) => Some(Severity::Medium),
            // Zero stands for no score.
            Some(score) => (score > 0.0).then_some(Severity::Low),
            None => word(value),
        }
    };
    let overridden = || {
        let mut overrides =
            items(&run["invocations"]).flat_map(|it| items(&it["ruleConfigurationOverrides"]));
        let its = overrides.find(|it| {
            let rest = &it["descriptor"];
            let reference = Reference { id: rest["id"].as_str(), index: &Value::Null, rest };
            reference.find(run).is_some_and(|(_, found)| std::ptr::eq(found, rule))
        });
        word(&its?["configuration"]["level"])
    };
    word(&result["properties"]["severity"])
        .or_else(|| scored(result))
        .or_else(|| scored(rule))
        .or_else(|| word(&result["level"]))
        .or_else(overridden)
        .or_else(|| word(&rule["defaultConfiguration"]["level"]))
}

/// Its own text or the one that its `id` names, with the arguments filled in.
fn message(message: &Value, component: &Value, rule: &Value) -> Option<String> {
    let id = message["id"].as_str().unwrap_or_default();
    let places = [
        message,
        &rule["messageStrings"][id],
        &component["globalMessageStrings"][id],
        &rule["shortDescription"],
    ];
    let mut filled = places.into_iter().find_map(|place| text(&place["text"]))?;
    for (at, argument) in items(&message["arguments"]).enumerate() {
        filled = filled.replace(&format!("{{{at}}}"), argument.as_str().unwrap_or_default());
    }
    Some(filled)
}

/// Semgrep and CodeQL name them in tags, and others in `cwe` or as entries of a taxonomy.
fn weaknesses(item: &Value) -> impl Iterator<Item = u32> {
    let properties = &item["properties"];
    let names =
        items(&properties["tags"]).chain(items(&properties["cwe"])).chain([&properties["cwe"]]);
    let names = names.filter_map(Value::as_str).filter(|name| !name.starts_with(char::is_numeric));
    let taxa = items(&item["taxa"]).chain(items(&item["relationships"]).map(|it| &it["target"]));
    let taxa = taxa.filter_map(|taxon| {
        let id = taxon["id"].as_str()?;
        (taxon["toolComponent"]["name"] == "CWE" || id.starts_with("CWE")).then_some(id)
    });
    names.chain(taxa).filter_map(cwe_number)
}

fn file(run: &Value, artifact: &Value) -> Option<String> {
    let mut location = match artifact["uri"].is_null() {
        true => &at(&run["artifacts"], &artifact["index"])?["location"],
        false => artifact,
    };
    let mut uri = text(&location["uri"])?;
    for _ in 0..MOST_BASES {
        let is_absolute = uri.starts_with("file:") || uri.starts_with('/');
        let Some(base) = location["uriBaseId"].as_str().filter(|_| !is_absolute) else { break };
        location = &run["originalUriBaseIds"][base];
        if let Some(folder) = location["uri"].as_str().filter(|folder| !folder.is_empty()) {
            uri = format!("{}/{uri}", folder.strip_suffix('/').unwrap_or(folder));
        }
    }
    let path = ["file://localhost", "file://", "file:"].iter().find_map(|it| uri.strip_prefix(it));
    Some(percent_decode_str(path.unwrap_or(&uri)).decode_utf8_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(mut result: Value) -> Reported {
        let scored = |id, score| json!({"id": id, "properties": {"security-severity": score}});
        let location = json!({"artifactLocation": {"uri": "a%20b.py", "uriBaseId": "SRC"}});
        result["locations"] = json!([{"physicalLocation": location}]);
        let run = json!({
            "tool": {
                "driver": {"rules": [
                    scored("same", json!("2.0")),
                    {"id": "plain", "defaultConfiguration": {"level": "note"},
                     "messageStrings": {"found": {"text": "{1} follows {0}"}},
                     "relationships": [{"target": {"id": "89", "toolComponent": {"name": "CWE"}}}]},
                    {"id": "raised", "defaultConfiguration": {"level": "note"}},
                ]},
                "extensions": [{"name": "pack", "rules": [
                    scored("same", json!("9.8")), scored("number", json!(7)),
                    scored("word", json!("Medium")), scored("unscored", json!("0.0")),
                ]}],
            },
            "invocations": [{"ruleConfigurationOverrides": [
                {"descriptor": {"index": 2}, "configuration": {"level": "error"}},
            ]}],
            "originalUriBaseIds": {
                "SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///top/"},
            },
        });
        read_result(&run, &result).unwrap()
    }

    #[test]
    fn a_result_has_the_severity_of_its_rule_wherever_that_is_kept() {
        for (result, wanted) in [
            (json!({"ruleId": "same", "level": "error"}), Some("low")),
            (json!({"rule": {"index": 0, "toolComponent": {"index": 0}}}), Some("critical")),
            (json!({"rule": {"id": "same", "toolComponent": {"name": "pack"}}}), Some("critical")),
            (json!({"ruleId": "same", "properties": {"security-severity": "6.9"}}), Some("medium")),
            (json!({"ruleId": "number", "level": "warning"}), Some("high")),
            (json!({"ruleId": "number/part"}), Some("high")),
            (json!({"ruleId": "word", "properties": {"severity": "odd"}}), Some("medium")),
            (json!({"ruleId": "unscored", "level": "error"}), Some("high")),
            (json!({"ruleIndex": 1}), Some("low")),
            (json!({"ruleId": "raised"}), Some("high")),
            (json!({"ruleId": "unknown"}), None),
        ] {
            assert_eq!(read(result.clone()).severity.map(Severity::name), wanted, "{result}");
        }
    }

    #[test]
    fn a_message_a_weakness_and_a_path_are_put_together_from_their_parts() {
        let message = json!({"id": "found", "arguments": ["a", "b"]});
        let found = read(json!({"ruleId": "plain", "message": message}));
        assert_eq!((&*found.text, &*found.file), ("b follows a", "/top/src/a b.py"));
        assert_eq!(found.cwe, [89]);
    }
}
