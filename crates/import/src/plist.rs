//! cocos2d's property lists, as XML or binary.

use std::io::Cursor;

use plist::stream::{Event, Reader as Events};

use super::designer::{DesignerFields, Dialect};
use super::model::ForeignEffect;
use super::reader::{Parsed, Reader, number, text};
use super::{LARGEST_FILE, images};

const MOST_VALUES: usize = 10_000;

pub fn read(bytes: &[u8], reader: &mut Reader) -> Parsed<ForeignEffect> {
    let source = if bytes.starts_with(b"bplist") {
        bytes.to_vec()
    } else {
        text(bytes)?.trim_start().into()
    };
    let mut fields = DesignerFields::default();
    let mut key = None;
    let mut depth = 0;
    let mut size = 0;
    // A binary list can name one value any number of times, so both count and size are limited.
    for event in Events::new(Cursor::new(source)).take(MOST_VALUES) {
        let event = event.map_err(|_| "it is cut short or damaged, or is not a property list")?;
        size += match &event {
            Event::String(text) => text.len(),
            Event::Data(data) => data.len(),
            _ => 0,
        };
        match (depth, key.take(), event) {
            _ if size > 2 * LARGEST_FILE => break,
            (0, _, Event::StartDictionary(_))
            | (1.., _, Event::StartDictionary(_) | Event::StartArray(_)) => depth += 1,
            (0, ..) => return Err("it is not a property list of a particle system".into()),
            (1, _, Event::EndCollection) => return fields.effect(Dialect::Cocos, reader),
            (_, _, Event::EndCollection) => depth -= 1,
            (1, None, Event::String(name)) => key = Some(name.to_ascii_lowercase()),
            (1, Some(name), value) => match (&*name, value) {
                ("texturefilename", Event::String(file)) => fields.texture_name = file.into(),
                ("textureimagedata", Event::String(data)) => {
                    fields.texture_data = (!data.is_empty()).then(|| images::from_base64(&data))
                }
                ("textureimagedata", Event::Data(data)) => {
                    fields.texture_data = Some(Ok(data.into()))
                }
                ("configname", Event::String(own)) => fields.has_config_name = !own.is_empty(),
                (_, value) => fields.set(
                    &name,
                    number(
                        &name,
                        match value {
                            Event::Real(real) => Some(real),
                            Event::Integer(whole) => whole.as_signed().map(|whole| whole as f64),
                            Event::Boolean(flag) => Some(flag.into()),
                            Event::String(text) => text.trim().parse().ok(),
                            _ => None,
                        },
                    ),
                ),
            },
            _ => {}
        }
    }
    Err(format!("it is cut short, or is beyond the limit of {MOST_VALUES} values"))
}
