//! A game's own kinds of asset.

use std::rc::Rc;

use cna_llgl::anyhow::{self, Context};
use cna_llgl::content::*;
use cna_llgl::*;

use crate::common;
use crate::files::assert_refused;
use crate::manager::color_of;
use crate::writer::*;

/// Has a number, and may have a texture, a file of text and other nodes.
#[derive(Clone, Debug)]
struct Node(Rc<(i64, Option<Texture2D>, String, Vec<Node>)>);

impl Asset for Node {
    const EXTENSIONS: &[&str] = &["json"];
    type Data = (i64, Option<Dependency<Texture2D>>, String, Vec<Dependency<Node>>);

    fn read(file: &mut AssetFile<'_>) -> anyhow::Result<Self::Data> {
        let json: serde_json::Value = serde_json::from_str(&file.text()?).context("not JSON")?;
        let note = json["note"]
            .as_str()
            .map(|name| file.open(name)?.text())
            .transpose()
            .context("its note")?;
        let nodes = json["nodes"].as_array().into_iter().flatten();
        Ok((
            json["number"].as_i64().unwrap_or(0),
            json["texture"].as_str().map(|name| file.request(name)),
            note.unwrap_or_default(),
            nodes.map(|name| file.request(name.as_str().expect("a name"))).collect(),
        ))
    }

    fn upload(
        (number, texture, note, nodes): Self::Data,
        _: &mut GraphicsDevice,
        loaded: &mut Dependencies<'_>,
    ) -> anyhow::Result<Self> {
        let texture = texture.map(|texture| loaded.get(&texture)).transpose()?;
        let nodes = nodes.iter().map(|node| loaded.get(node)).collect::<Result<_>>()?;
        Ok(Self(Rc::new((number, texture, note, nodes))))
    }
}

impl Node {
    fn sum(&self) -> i64 {
        self.0.0 + self.0.3.iter().map(Self::sum).sum::<i64>()
    }
}

fn load(
    device: &mut GraphicsDevice,
    content: &mut Content,
    name: &str,
    in_background: bool,
) -> Result<Node> {
    if !in_background {
        return content.load(device, name);
    }
    content.preload::<Node>(device, name)?;
    content.wait(device);
    content.get(name).map(Option::unwrap)
}

fn tree(test: &str) -> Content {
    content(
        test,
        &[
            (
                "Levels/top.json",
                r#"{"number": 1, "nodes": ["Parts/left", "/Levels/Parts/right"]}"#.into(),
            ),
            ("Levels/Parts/left.json", r#"{"number": 10, "nodes": ["leaf"]}"#.into()),
            (
                "Levels/Parts/right.json",
                "\u{FEFF}{\"number\": 100, \"nodes\": [\"../Parts/LEAF.json\"]}".into(),
            ),
            (
                "Levels/Parts/leaf.json",
                r#"{"number": 1000, "texture": "/dot", "note": "../note.txt"}"#.into(),
            ),
            ("Levels/note.txt", "one".into()),
            ("dot.png", png(1, Color::RED)),
        ],
    )
}

fn reloaded(device: &mut GraphicsDevice, content: &mut Content) -> Vec<bool> {
    content.reload_changed(device).iter().map(|(_, outcome)| outcome.is_ok()).collect()
}

#[test]
fn a_kind_loads_others_and_shares_them() -> Result<()> {
    let device = &mut *common::device(1, 1);
    for in_background in [false, true] {
        let content = &mut tree("custom-tree");
        let top = load(device, content, "levels/top", in_background)?;
        let [left, right] = [0, 1].map(|side| top.0.3[side].0.3[0].0.clone());
        assert!(Rc::ptr_eq(&left, &right));
        assert_eq!((top.sum(), &*left.2), (2111, "one"));
        assert_eq!(left.1, content.get("dot")?);
        assert_eq!(color_of(device, left.1.as_ref().unwrap()), Color::RED);
    }
    Ok(())
}

#[test]
fn a_change_at_any_depth_reloads_each_holder_once() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut tree("custom-reload");
    content.load::<Node>(device, "levels/top")?;
    write(content.root(), "Levels/note.txt", b"three");
    assert_eq!(reloaded(device, content), [true; 4]);
    assert_eq!(content.load::<Node>(device, "levels/top")?.0.3[1].0.3[0].0.2, "three");

    // The fix is two dependencies below the asset that failed.
    write(content.root(), "Levels/top.json", br#"{"nodes": ["new"]}"#);
    write(content.root(), "Levels/new.json", br#"{"nodes": ["newer"]}"#);
    assert_eq!([reloaded(device, content), reloaded(device, content)], [vec![false], vec![]]);
    write(content.root(), "Levels/newer.json", br#"{"number": 5}"#);
    assert_eq!(reloaded(device, content), [true]);
    assert_eq!(content.load::<Node>(device, "levels/top")?.sum(), 5);

    write(content.root(), "Levels/newer.json", br#"{"nodes": ["top"]}"#);
    let [(_, outcome)] = content.reload_changed(device).try_into().unwrap();
    assert_refused(outcome, ErrorKind::Content, "cycle");
    Ok(())
}

#[test]
fn a_failure_names_the_file_and_the_cause() {
    let device = &mut *common::device(1, 1);
    let links: Vec<(String, Vec<u8>)> = (0..70)
        .map(|i| (format!("link{i}.json"), format!(r#"{{"nodes": ["link{}"]}}"#, i + 1).into()))
        .collect();
    let mut files: Vec<(&str, Vec<u8>)> = vec![
        ("syntax.json", "{,".into()),
        ("panic.json", r#"{"nodes": [1]}"#.into()),
        ("holder.json", r#"{"nodes": ["syntax"]}"#.into()),
        ("escape.json", r#"{"note": "../secret.txt"}"#.into()),
        ("latin.json", b"{\n\"\xE9\": 1}".into()),
        ("self.json", r#"{"nodes": ["self"]}"#.into()),
        ("ping.json", r#"{"nodes": ["pong"]}"#.into()),
        ("pong.json", r#"{"nodes": ["PING"]}"#.into()),
        ("link70.json", "{}".into()),
    ];
    files.extend(links.iter().map(|(name, bytes)| (&**name, bytes.clone())));
    for in_background in [false, true] {
        let content = &mut content("custom-failures", &files);
        for (name, kind, words) in [
            ("syntax", ErrorKind::Content, "syntax.json: not JSON: key must be a string at line 1"),
            ("panic", ErrorKind::Content, "panic.json: its loader panicked (a name)"),
            ("holder", ErrorKind::Content, "syntax.json: not JSON"),
            (
                "escape",
                ErrorKind::Content,
                r#"escape.json: its note: "../secret.txt" lies outside"#,
            ),
            ("latin", ErrorKind::Content, "latin.json: line 2 is not UTF-8"),
            ("self", ErrorKind::Content, "cycle"),
            ("ping", ErrorKind::Content, "cycle"),
            ("link5", ErrorKind::OutOfRange, "more than 64 deep"),
        ] {
            assert_refused(load(device, content, name, in_background), kind, words);
        }
        load(device, content, "link6", in_background).unwrap();
        let error = content.load::<Node>(device, "syntax").unwrap_err();
        assert!(
            std::error::Error::source(&error)
                .and_then(|cause| cause.source())
                .unwrap()
                .is::<serde_json::Error>()
        );
    }
}
