//! `Content`'s names, its cache, and reloading.

use std::time::{Duration, SystemTime};

use cna_llgl::content::{Content, XnaModel};
use cna_llgl::*;

use crate::common;
use crate::files::{assert_refused, folder};
use crate::models::{basic, model};
use crate::writer::*;

pub fn color_of(device: &mut GraphicsDevice, texture: &Texture2D) -> Color {
    texture.data(device).unwrap()[0]
}

#[test]
fn every_name_that_windows_takes_gives_the_one_asset() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let files = [
        ("Sprites/Hérø.v2.XNB", xnb().dot(Color::RED).plain()),
        ("Sprites/Hérø.v2.wav", vec![1]),
        ("Sprites/Hérø.v2/idle.png", png(1, Color::rgba(255, 0, 0, 51))),
    ];
    let content = &mut content("names", &files);
    let hero: Texture2D = content.load(device, "Sprites/Hérø.v2")?;
    assert_eq!(color_of(device, &hero), Color::RED);
    for name in [r"SPRITES\HÉRØ.V2", "./sprites//hérø.v2.xnb", r"Other\..\Sprites/Hérø.v2"] {
        assert_eq!(content.load::<Texture2D>(device, name)?, hero, "{name}");
    }
    let idle = content.load(device, "sprites/hérø.v2/idle")?;
    assert_eq!(color_of(device, &idle), Color::rgba(51, 0, 0, 51));
    assert_refused(
        content.load::<Texture2D>(device, "Sprites/Hérø"),
        ErrorKind::Content,
        r#"there is no "Hérø""#,
    );
    assert_refused(
        content.load::<SpriteFont>(device, "Sprites/Hérø.v2"),
        ErrorKind::Content,
        "a texture, and not a SpriteFont",
    );
    Ok(())
}

#[test]
fn two_files_that_fit_are_an_error_that_names_both() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let dot = |color: Color| xnb().dot(color).plain();
    let files = [
        ("a.png", png(1, Color::RED)),
        ("A.xnb", dot(Color::RED)),
        ("Bb.xnb", dot(Color::RED)),
        ("bB.xnb", dot(Color::BLUE)),
    ];
    let content = &mut content("rivals", &files);
    assert_refused(
        content.load::<Texture2D>(device, "a"),
        ErrorKind::Content,
        r#"["A.xnb", "a.png"]"#,
    );
    assert_refused(
        content.load::<Texture2D>(device, "bb"),
        ErrorKind::Content,
        r#"["Bb.xnb", "bB.xnb"]"#,
    );
    let (whole, exact) = (content.load(device, "A.PNG")?, content.load(device, "bB")?);
    assert_eq!([color_of(device, &whole), color_of(device, &exact)], [Color::RED, Color::BLUE]);
    Ok(())
}

#[test]
fn nothing_leads_out_of_the_root() -> anyhow::Result<()> {
    let device = &mut *common::device(1, 1);
    let outer = folder("assets-root");
    write(&outer, "secret.png", &png(1, Color::RED));
    write(&outer, "secret.bin", &[0; 36]);
    write(
        &outer,
        "Content/alias.xnb",
        &xnb().object("ExternalReference").text("../secret.png").plain(),
    );
    write(&outer, "Content/font.fnt", b"common lineHeight=1\npage id=0 file=\"../secret.png\"\nchar id=65 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1 page=0");
    std::os::unix::fs::symlink("../secret.png", outer.join("Content/link.png"))?;
    let content = &mut Content::new(outer.join("Content"))?;
    let absolute = outer.join("secret.png");
    for name in
        ["../secret", r"a\..\..\secret", r"C:\secret", absolute.to_str().unwrap(), "link", "alias"]
    {
        assert_refused(
            content.load::<Texture2D>(device, name),
            ErrorKind::Content,
            "lies outside the folder",
        );
    }
    assert_refused(
        content.load::<SpriteFont>(device, "font"),
        ErrorKind::Content,
        "lies outside the folder",
    );
    assert_refused(Content::new(outer.join("Missing")), ErrorKind::Content, "Missing");
    Ok(())
}

#[test]
fn references_are_followed_but_not_round_a_cycle_or_for_ever() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let alias = |name: &str| xnb().object("ExternalReference").text(name).plain();
    let content = &mut content(
        "cycle",
        &[
            ("a.xnb", alias("sub/b")),
            ("sub/b.xnb", alias("../A")),
            ("20.xnb", xnb().string("end").plain()),
        ],
    );
    (0..20).for_each(|i| write(content.root(), &format!("{i}.xnb"), &alias(&(i + 1).to_string())));
    assert_eq!(content.load::<String>(device, "10")?, "end");
    assert_refused(content.load::<String>(device, "0"), ErrorKind::OutOfRange, "limit of 16");
    assert_refused(
        content.load::<String>(device, "a"),
        ErrorKind::Content,
        r#"["a.xnb", "sub/b.xnb"] form a cycle"#,
    );
    Ok(())
}

#[test]
fn unloading_frees_what_the_game_no_longer_holds() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content =
        &mut content("unload", &[("a.png", png(1, Color::RED)), ("b.png", png(1, Color::BLUE))]);
    let live =
        |device: &mut GraphicsDevice| device.present().map(|()| device.statistics().live_resources);
    let held: Texture2D = content.load(device, "a")?;
    content.load::<Texture2D>(device, "b")?;
    let before = live(device)?;
    assert!(content.unload::<Texture2D>("B.png") && !content.unload::<Texture2D>("b"));
    assert_eq!(live(device)?, before - 1);
    content.unload_all();
    assert_eq!(color_of(device, &held), Color::RED);
    assert_ne!(content.load::<Texture2D>(device, "a")?, held);
    Ok(())
}

/// A file's time is coarse, so each version gets one of its own.
fn change(content: &Content, name: &str, bytes: &[u8], version: u64) {
    write(content.root(), name, bytes);
    let file = std::fs::File::options().write(true).open(content.root().join(name)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(version)).unwrap();
}

#[test]
fn a_file_that_changes_is_loaded_again() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let files = [
        ("wood.png", png(1, Color::RED)),
        ("door.xnb", model(basic("wood")).plain()),
        ("title.xnb", xnb().string("one").plain()),
    ];
    let content = &mut content("reload", &files);
    let wood: Texture2D = content.load(device, "wood")?;
    content.load::<XnaModel>(device, "door")?;
    content.load::<String>(device, "title")?;
    assert_eq!(content.reload_changed(device), []);

    change(content, "wood.png", &png(1, Color::BLUE), 1);
    change(content, "title.xnb", &xnb().string("two").plain(), 1);
    assert_eq!(
        content.reload_changed(device),
        ["title", "wood", "door"].map(|name| (name.to_owned(), Ok(())))
    );
    assert_eq!(
        (color_of(device, &wood), content.load(device, "title")),
        (Color::BLUE, Ok("two".to_owned()))
    );

    change(content, "wood.png", &png(1, Color::LIME)[..30], 2);
    let [(_, outcome)] = content.reload_changed(device).try_into().unwrap();
    assert_refused(outcome, ErrorKind::Content, "wood.png: the PNG image is truncated");
    assert_eq!(
        (content.reload_changed(device), content.load(device, "wood")),
        (vec![], Ok(wood.clone()))
    );

    change(content, "wood.png", &png(2, Color::LIME), 3);
    assert_eq!(content.reload_changed(device).len(), 2);
    let mut door: XnaModel = content.load(device, "door")?;
    let wider = door.stock_effects_mut().next().unwrap().texture_mut().clone().unwrap();
    assert_eq!((wider.width(), color_of(device, &wood)), (2, Color::BLUE));
    Ok(())
}
