//! An SVG file as pixels, in bounded time and with no other file read.

use image::RgbaImage;
use quick_xml::events::Event;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Group, ImageHrefResolver, Node, Options, Resolvers, Tree};

use super::reader::{Parsed, text};

const MOST_ELEMENTS: usize = 5000;
const DEEPEST: usize = 48;
/// Shapes times the pixels of the picture.
const MOST_WORK: u64 = 1 << 30;

/// Before the parser, which recurses, sees it.
fn check_markup(source: &str) -> Parsed<()> {
    let (mut reader, mut depth, mut elements, mut references) =
        (quick_xml::Reader::from_str(source), 0_usize, 0, 0);
    loop {
        let event = reader.read_event().map_err(|cause| format!("it is damaged: {cause}"))?;
        match &event {
            Event::Eof => return Ok(()),
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::DocType(declaration) if declaration.contains('<') => {
                return Err("it defines entities, which are not read".into());
            }
            Event::Start(element) | Event::Empty(element) => {
                (depth, elements) =
                    (depth + usize::from(matches!(event, Event::Start(_))), elements + 1);
                match element.local_name().as_ref() {
                    "filter" | "pattern" | "marker" => {
                        return Err(
                            "it has a filter, a pattern or a marker, which are not drawn".into()
                        );
                    }
                    "use" | "mask" | "clipPath" => references += 1,
                    _ => {}
                }
            }
            _ => {}
        }
        if depth > DEEPEST || elements > MOST_ELEMENTS || references > DEEPEST {
            return Err(format!(
                "it is beyond the limit of {MOST_ELEMENTS} elements, or of {DEEPEST} levels, copies and masks"
            ));
        }
    }
}

/// Counts its shapes off, as often as each is drawn. False when none are left.
fn fits(group: &Group, left: &mut u64) -> bool {
    group.children().iter().all(|node| {
        let Some(rest) = left.checked_sub(if let Node::Path(path) = node {
            1 + path.data().len() as u64 / 64
        } else {
            1
        }) else {
            return false;
        };
        let mut is_small = true;
        *left = rest;
        node.subroots(|root| is_small &= fits(root, left));
        is_small && if let Node::Group(inner) = node { fits(inner, left) } else { true }
    })
}

pub fn render(bytes: &[u8], longest_side: u32) -> Parsed<RgbaImage> {
    let source = text(bytes)?;
    check_markup(&source)?;
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let tree = Tree::from_str(&source, &Options::default(), &Resolvers { image_href })
        .map_err(|cause| format!("it is damaged: {cause}"))?;
    let (width, height) = tree.size().to_int_size().dimensions();
    let is_small = width.max(height) <= longest_side
        && fits(tree.root(), &mut (MOST_WORK / u64::from(width * height).max(1 << 16)));
    let mut pixmap = is_small
        .then(|| Pixmap::new(width, height))
        .flatten()
        .ok_or("it is too large or too detailed")?;
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    let pixels = pixmap
        .pixels()
        .iter()
        .map(|pixel| pixel.demultiply())
        .flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]);
    RgbaImage::from_raw(width, height, pixels.collect()).ok_or_else(|| "it has no pixels".into())
}
