//! Particle Designer's XML.

use quick_xml::events::Event;

use super::designer::{DesignerFields, Dialect};
use super::images;
use super::model::ForeignEffect;
use super::reader::{Parsed, Reader, number, text};

pub fn read(bytes: &[u8], reader: &mut Reader) -> Parsed<ForeignEffect> {
    let source = text(bytes)?;
    let mut fields = DesignerFields::default();
    let mut depth = 0;
    let mut xml = quick_xml::Reader::from_str(&source);
    let damaged =
        |cause: &dyn std::fmt::Display| format!("it is cut short, or is not XML: {cause}");
    loop {
        let (element, opens) = match xml.read_event().map_err(|cause| damaged(&cause))? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) if depth == 1 => return fields.effect(Dialect::Starling, reader),
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            Event::Eof if depth > 0 => {
                return Err("it is cut short: particleEmitterConfig has no end".into());
            }
            Event::Eof => {
                return Err("it has no particleEmitterConfig, so it is no .pex file".into());
            }
            _ => continue,
        };
        let name = element.name().as_ref().to_ascii_lowercase();
        if depth == 0 && name != "particleemitterconfig" {
            return Err(
                "it does not start with particleEmitterConfig, so it is no .pex file".into()
            );
        }
        for attribute in element.attributes().with_checks(false).take(16).filter(|_| depth == 1) {
            let attribute = attribute.map_err(|cause| damaged(&cause))?;
            let key = attribute.key.as_ref().to_ascii_lowercase();
            let value = attribute.value;
            match (&*name, &*key) {
                ("texture", "name") => {
                    fields.texture_name =
                        quick_xml::escape::unescape(&value).map_err(|cause| damaged(&cause))?.into()
                }
                ("texture", "data") if !value.trim().is_empty() => {
                    fields.texture_data = Some(images::from_base64(&value))
                }
                // These then have the names that a property list gives them.
                (_, "value" | "x" | "y" | "red" | "green" | "blue" | "alpha") => {
                    let name = name.clone() + key.trim_start_matches("value");
                    fields.set(&name, number(&name, value.trim().replace(',', ".").parse().ok()));
                }
                _ => {}
            }
        }
        depth += usize::from(opens);
    }
}
