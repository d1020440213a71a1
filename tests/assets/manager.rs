//! `Content`'s names and its cache.

use cna_llgl::content::{Content, XnaModel};
use cna_llgl::*;

use crate::common;
use crate::files::{assert_refused, folder};
use crate::models::{basic, model};
use crate::textures::font;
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
        "a texture, not a SpriteFont",
    );
    Ok(())
}

#[test]
fn two_files_that_fit_are_an_error_that_names_both() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let dot = |color: Color| xnb().dot(color).plain();
    let files = [
        ("a.png", png(1, Color::RED)),
        ("A.bmp", vec![1]),
        ("Bb.xnb", dot(Color::RED)),
        ("bB.xnb", dot(Color::BLUE)),
    ];
    let content = &mut content("rivals", &files);
    assert_refused(
        content.load::<Texture2D>(device, "a"),
        ErrorKind::Content,
        r#"["A.bmp", "a.png"]"#,
    );
    // On Windows they are one file.
    #[cfg(target_os = "linux")]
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
    // Windows lets only some users make a link.
    #[cfg(target_os = "linux")]
    std::os::unix::fs::symlink("../secret.png", outer.join("Content/link.png"))?;
    let content = &mut Content::new(outer.join("Content"))?;
    let absolute = outer.join("secret.png");
    for name in [
        "../secret",
        r"a\..\..\secret",
        r"C:\secret",
        absolute.to_str().unwrap(),
        #[cfg(target_os = "linux")]
        "link",
        "alias",
    ] {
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

#[test]
fn a_built_file_wins_over_its_source() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let built = xnb().dot(Color::LIME).plain();
    let files = [
        ("hero.png", png(1, Color::RED)),
        ("hero.jpg", vec![1]),
        ("hero", vec![1]),
        ("Hero.XNB", built.clone()),
        ("map.tmx", vec![1]),
        ("map.tmx.xnb", built),
        ("hud.fnt", vec![1]),
        ("hud.xnb", font().plain()),
        ("ship.glb", vec![1]),
        ("ship.xnb", model(basic("hero")).plain()),
    ];
    let content = &mut content("built", &files);
    for (name, color) in [("hero", Color::LIME), ("map.tmx", Color::LIME), ("HERO.png", Color::RED)]
    {
        let texture = content.load(device, name)?;
        assert_eq!(color_of(device, &texture), color, "{name}");
    }
    content.load::<SpriteFont>(device, "hud")?;
    content.load::<Model>(device, "ship")?;
    let mut ship: XnaModel = content.load(device, "ship")?;
    assert_eq!(*ship.stock_effects_mut().next().unwrap().texture_mut(), content.get("hero")?);
    Ok(())
}

/// A triangle whose vertices are in the file `uri`.
pub fn gltf(uri: &str) -> Vec<u8> {
    let file = serde_json::json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": uri}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "type": "VEC3", "count": 3, "componentType": 5126}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    });
    file.to_string().into()
}

pub fn positions(size: f32) -> Vec<u8> {
    bytemuck::bytes_of(&[0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size, 0.0]).to_vec()
}

#[test]
fn the_names_in_files_are_resolved_as_a_games_are() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let name = |extension: &str| format!(r"..\DATA\οδος{extension}");
    let font = format!(
        "common lineHeight=1\npage id=0 file=\"{}\"\n\
         char id=65 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1 page=0",
        name(".PNG")
    );
    let files = [
        ("Data/ΟΔΟΣ.bin", positions(1.0)),
        ("Data/ΟΔΟΣ.png", png(1, Color::RED)),
        ("Own/a.gltf", gltf(&name(".BIN"))),
        ("Own/b.fnt", font.into()),
        ("Own/c.xnb", model(basic(&name(""))).plain()),
    ];
    let content = &mut content("references", &files);
    assert_eq!(content.load::<Model>(device, "own/a")?.triangle_count(), 1);
    assert_eq!(content.load::<SpriteFont>(device, "own/b")?.measure("A")?.x, 1.0);
    content.load::<Model>(device, "own/c")?;
    content.load::<XnaModel>(device, "own/c")?;
    Ok(())
}

#[test]
fn files_are_found_as_they_come_and_go() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let content = &mut content("changing", &[]);
    for i in 0..200 {
        let (name, file) = (format!("dot{i}"), format!("Dot{i}.PNG"));
        assert_refused(content.load::<Texture2D>(device, &name), ErrorKind::Content, "there is no");
        write(content.root(), &file, &png(1, Color::RED));
        content.load::<Texture2D>(device, &name)?;
        if i % 2 == 0 {
            std::fs::remove_file(content.root().join(file)).unwrap();
            assert!(content.unload::<Texture2D>(&name));
            assert_refused(
                content.load::<Texture2D>(device, &name),
                ErrorKind::Content,
                "there is no",
            );
        }
    }
    Ok(())
}

#[test]
fn an_error_gives_the_path_of_the_file_at_fault() -> anyhow::Result<()> {
    let device = &mut common::device(1, 1);
    let root = crate::files::folder("error-paths").canonicalize()?;
    std::fs::write(root.join("Hero.png"), "no image")?;
    let buffer =
        r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "Ship.bin", "byteLength": 4}]}"#;
    std::fs::write(root.join("Ship.gltf"), buffer)?;
    let mut content = Content::new(&root)?;
    for (error, file) in [
        (content.load::<Texture2D>(device, "hero").unwrap_err(), "Hero.png"),
        (content.load::<Texture2D>(device, "Villain").unwrap_err(), "Villain"),
        (content.load::<Model>(device, "Ship").unwrap_err(), "Ship.bin"),
    ] {
        assert_eq!(
            (error.path(), error.line()),
            (Some(&*content.root().join(file)), None),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn every_spelling_of_a_name_is_one_asset_in_a_folder_of_any_name() -> Result<()> {
    let device = &mut *common::device(1, 1);
    let deep = format!("Žluť 世界/{0}/{0}/{0}/Héro.png", "d".repeat(100));
    let content = &mut content("spellings é", &[(&*deep, png(1, Color::RED))]);
    let absolute = content.root().join(&deep).display().to_string();
    let first: Texture2D = content.load(device, &deep)?;
    for name in [deep.to_uppercase(), deep.replace('/', r"\").replace(".png", ""), absolute] {
        assert_eq!(content.load::<Texture2D>(device, &name)?, first, "{name}");
    }
    // Windows would open a file or a device by each of these.
    for name in
        [format!("{deep}."), format!("{deep}::$DATA"), deep.replace("éro", "*"), "NUL".to_owned()]
    {
        assert_refused(content.load::<Texture2D>(device, &name), ErrorKind::Content, "there is no");
    }
    Ok(())
}

#[cfg(windows)]
#[test]
fn a_file_that_is_locked_while_it_is_saved_is_reloaded_once_it_is_free() -> anyhow::Result<()> {
    use std::io::Write;
    use std::os::windows::fs::OpenOptionsExt;

    let device = &mut *common::device(1, 1);
    let content = &mut content("locked", &[("dot.png", png(1, Color::RED))]);
    let texture: Texture2D = content.load(device, "dot")?;
    let mut options = std::fs::File::options();
    let mut saving = options.write(true).share_mode(0).open(content.root().join("dot.png"))?;
    saving.write_all(&png(1, Color::BLUE))?;
    saving.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(9))?;
    for _ in 0..2 {
        assert_eq!(content.reload_changed(device), []);
    }
    assert_eq!(color_of(device, &texture), Color::RED);
    drop(saving);
    assert_eq!(content.reload_changed(device), [("dot".to_owned(), Ok(()))]);
    assert_eq!(color_of(device, &texture), Color::BLUE);
    assert_eq!(content.reload_changed(device), []);
    Ok(())
}
