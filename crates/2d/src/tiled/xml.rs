//! Parses Tiled's XML into the same tree as its JSON, so that one reader serves both.

use cna_llgl::anyhow::{Context, Result, bail, ensure};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::document::Node;

const MAX_DEPTH: usize = 128;

#[derive(Default)]
struct Element {
    name: String,
    fields: Vec<(String, Node)>,
    text: String,
    /// The IDs from `<tile>` elements in layer data.
    cells: Vec<u32>,
}

pub(super) fn parse(text: &str) -> Result<Node> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read_root(&mut reader).with_context(|| {
        let read = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        format!("the XML at line {}", read.split(|&byte| byte == b'\n').count())
    })
}

fn read_root(reader: &mut Reader<&[u8]>) -> Result<Node> {
    let (mut open, mut root) = (Vec::<Element>::new(), None::<Node>);
    loop {
        match (reader.read_event()?, open.last_mut()) {
            (Event::Start(start), _) => {
                ensure!(root.is_none(), "there is a second root element");
                ensure!(
                    open.len() < MAX_DEPTH,
                    "the nesting depth is over the limit of {MAX_DEPTH}"
                );
                open.push(Element::new(&start)?);
            }
            (Event::End(_), _) => {
                let mut element = open.pop().context("an end tag has no matching start tag")?;
                if let Some(parent) = open.last_mut() {
                    parent.add_child(element)?;
                } else {
                    element.set("type", Node::Text(element.name.clone()));
                    root = Some(Node::Record(element.fields));
                }
            }
            (Event::Text(text), Some(element)) => element.text += &text.xml10_content()?,
            (Event::CData(text), Some(element)) => element.text += &text.xml10_content()?,
            (Event::GeneralRef(entity), Some(element)) => match entity.resolve_char_ref()? {
                Some(character) => element.text.push(character),
                None => {
                    let name = entity.decode()?;
                    element.text += resolve_predefined_entity(&name)
                        .with_context(|| format!("the entity &{name}; is unknown"))?;
                }
            },
            (Event::Eof, Some(element)) => bail!("the file is truncated inside <{}>", element.name),
            (Event::Eof, None) => return root.context("there is no root element"),
            _ => {}
        }
    }
}

impl Element {
    fn new(start: &BytesStart<'_>) -> Result<Self> {
        let fields = start.attributes().map(|attribute| {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
            Ok((str::from_utf8(attribute.key.as_ref())?.to_owned(), Node::Text(value)))
        });
        let name = str::from_utf8(start.local_name().as_ref())?.to_owned();
        Ok(Self { name, fields: fields.collect::<Result<_>>()?, ..Self::default() })
    }

    fn field(&mut self, key: &str) -> &mut Node {
        let index = self.fields.iter().position(|field| field.0 == key).unwrap_or_else(|| {
            self.fields.push((key.to_owned(), Node::Null));
            self.fields.len() - 1
        });
        &mut self.fields[index].1
    }

    fn set(&mut self, key: &str, value: Node) {
        *self.field(key) = value;
    }

    fn take(&mut self, key: &str) -> Node {
        std::mem::take(self.field(key))
    }

    fn push(&mut self, key: &str, child: Self) {
        match self.field(key) {
            Node::List(items) => items.push(Node::Record(child.fields)),
            other => *other = Node::List(vec![Node::Record(child.fields)]),
        }
    }

    fn take_cells(&mut self) -> Node {
        match std::mem::take(&mut self.cells) {
            cells if cells.is_empty() => Node::Text(std::mem::take(&mut self.text)),
            cells => Node::Cells(cells),
        }
    }

    fn add_child(&mut self, mut child: Self) -> Result<()> {
        let name = std::mem::take(&mut child.name);
        match (&*self.name, &*name) {
            ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => {
                let kind = if name == "layer" { "tilelayer".to_owned() } else { name };
                child.set("type", Node::Text(kind));
                self.push("layers", child);
            }
            ("map", "tileset") => self.push("tilesets", child),
            ("tileset", "tile") => self.push("tiles", child),
            ("objectgroup", "object") => self.push("objects", child),
            ("animation", "frame") | ("properties", "property") | ("property" | "item", "item") => {
                if matches!(child.field("value"), Node::Null) {
                    let text = std::mem::take(&mut child.text);
                    child.set("value", Node::Text(text));
                }
                self.push("items", child);
            }
            (_, "animation" | "properties") => self.set(&name, child.take("items")),
            ("data" | "chunk", "tile") => {
                self.cells.push(Node::Record(child.fields).integer_or("gid", 0..=u32::MAX, 0)?);
            }
            ("data", "chunk") => {
                let cells = child.take_cells();
                child.set("data", cells);
                self.push("chunks", child);
            }
            (_, "data") => {
                self.set("data", child.take_cells());
                for key in ["encoding", "compression", "chunks"] {
                    self.set(key, child.take(key));
                }
            }
            (_, "image") => {
                self.set("image", child.take("source"));
                self.set("imagedata", child.take("data"));
                self.set("transparentcolor", child.take("trans"));
            }
            ("object", "ellipse" | "point" | "capsule") => self.set(&name, Node::Bool(true)),
            ("object", "polygon" | "polyline") => self.set(&name, points(&child.take("points"))),
            ("object", "text") => {
                let text = vec![("text".to_owned(), Node::Text(child.text))];
                self.set("text", Node::Record(text));
            }
            (_, "tileset" | "object" | "objectgroup" | "tileoffset") => {
                self.set(&name, Node::Record(child.fields));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Parses a list of points such as `"0,0 8,4"`.
fn points(text: &Node) -> Node {
    let points = text.as_text().split_whitespace().map(|point| {
        let (x, y) = point.split_once(',').unwrap_or((point, ""));
        let field = |(key, value): (&str, &str)| (key.to_owned(), Node::Text(value.to_owned()));
        Node::Record([("x", x), ("y", y)].map(field).into())
    });
    Node::List(points.collect())
}
