//! The options of `Emitter`.

use mlua::{Table, Value};

use super::argument;
use crate::base::error::{Error, Result};
use crate::lua::values::{self, describe, key_name};
use crate::sim::emitter::{EmitterOptions, Trigger};
use crate::sim::storage::tie::Attach;

pub fn options(table: Option<Table>) -> Result<EmitterOptions> {
    let mut options = argument::options(table, &["on", "count", "attach", "turn", "die", "color"])?;
    let on: Option<String> = options.read("on")?;
    let count: Option<u64> = options.read("count")?;
    let on = match on.as_deref() {
        Some("impact") => Trigger::Impact(count.unwrap_or(1)),
        Some("death") => Trigger::Death(count.unwrap_or(1)),
        Some(other) => return Err(Error::unknown("event", other, &["death", "impact"])),
        None if count.is_some() => {
            return Err(Error::misplaced("count needs on = \"death\" or \"impact\""));
        }
        None => Trigger::Path,
    };
    let attach = attach(&options.read("attach")?)?;
    let mut flag = |name| options.read::<Option<bool>>(name).map(|flag| flag == Some(true));
    Ok(EmitterOptions { on, attach, turn: flag("turn")?, die: flag("die")?, color: flag("color")? })
}

fn attach(value: &Value) -> Result<Attach> {
    let parts = match value {
        Value::Nil | Value::Boolean(false) => Vec::new(),
        Value::String(_) => vec![value.clone()],
        Value::Table(list) => {
            values::list_length("attach", list)?;
            list.sequence_values().flatten().collect()
        }
        _ => {
            return Err(Error::invalid(
                "attach",
                "\"position\", \"all\" or a list of parts",
                describe(value),
            ));
        }
    };

    let mut attach = Attach::default();
    for part in parts.iter().map(key_name) {
        match &*part {
            "position" => attach.position = true,
            "orientation" => attach.orientation = true,
            "scale" => attach.scale = true,
            "all" => attach = Attach::ALL,
            _ => {
                return Err(Error::unknown(
                    "part to attach",
                    &part,
                    &["position", "orientation", "scale", "all"],
                ));
            }
        }
    }
    Ok(attach)
}
