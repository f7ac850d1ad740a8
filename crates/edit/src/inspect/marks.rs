//! A source's start, stop and bursts on the timeline.

use serde::{Deserialize, Serialize};

use super::Inspector;
use super::rows::Row;
use crate::control::Control;
use crate::presets;
use crate::study::fields::Address;
use crate::study::things::Role;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "index")]
pub enum Moment {
    Start,
    Stop,
    Burst(usize),
}

#[derive(Clone, Debug, Serialize)]
pub struct Mark {
    pub moment: Moment,
    /// In seconds. `None` for a stop that never comes.
    pub time: Option<f64>,
}

impl Inspector<'_> {
    fn timing(&self, thing: usize, key: &str) -> Option<Row> {
        let is_source = self.study.things[thing].role == Role::Source;
        let setting = presets::find(key).filter(|_| is_source)?;
        self.key_rows(Address::property(thing, key), setting).into_iter().next()
    }

    fn seconds(&self, thing: usize, key: &str) -> Option<f64> {
        let Control::Number(seconds) = self.timing(thing, key)?.control else { return None };
        Some(seconds)
    }

    pub fn marks(&self, thing: usize) -> Vec<Mark> {
        let Some(bursts) = self.timing(thing, "bursts") else { return Vec::new() };
        let mut marks = vec![
            Mark { moment: Moment::Start, time: self.seconds(thing, "start") },
            Mark { moment: Moment::Stop, time: self.seconds(thing, "stop") },
        ];
        if let Control::Rows(bursts) = bursts.control {
            let mark = |(index, burst): (usize, &Vec<f64>)| Mark {
                moment: Moment::Burst(index),
                time: Some(burst[0]),
            };
            marks.extend(bursts.iter().enumerate().map(mark));
        }
        marks
    }

    /// The value that brings a mark to a time, or as near as the others let it come.
    pub(crate) fn retimed(
        &self,
        thing: usize,
        moment: Moment,
        time: f64,
    ) -> Option<(Address, Control)> {
        let time = (time.max(0.0) * 100.0).round() / 100.0;
        let time = time.min(self.seconds(thing, "period").unwrap_or(time));
        let (key, control) = match moment {
            Moment::Start => {
                ("start", Control::Number(time.min(self.seconds(thing, "stop").unwrap_or(time))))
            }
            Moment::Stop => ("stop", Control::Number(time.max(self.seconds(thing, "start")?))),
            Moment::Burst(index) => {
                let Control::Rows(mut bursts) = self.timing(thing, "bursts")?.control else {
                    return None;
                };
                bursts.get_mut(index)?[0] = time;
                ("bursts", Control::Rows(bursts))
            }
        };
        Some((Address::property(thing, key), control))
    }
}
