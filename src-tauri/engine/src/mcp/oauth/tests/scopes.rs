//! The scopes that a sign-in and a refresh ask for.

use serde_json::json;

use super::Scene;
use super::issuer::*;

#[tokio::test]
async fn a_refresh_names_its_scopes_to_an_issuer_that_demands_them() {
    let scene = Scene::new().await;
    scene.issuer.patch(METADATA, json!({ "scopes_supported": ["offline_access"] }));
    scene.issuer.patch("/token", json!({ "scope": "read" }));
    scene.sign_in().await.unwrap();
    scene.issuer.misbehave(|request| {
        (request.is_refresh() && request.param("scope").is_none())
            .then(|| refusal("invalid_request"))
    });

    assert_ne!(scene.refresh().await.unwrap(), "access-1");

    let refresh = scene.issuer.last("/token");
    assert_eq!(refresh.param("scope"), Some("read offline_access"));
    assert_eq!(refresh.param("resource"), Some(scene.resource().as_str()));
}

#[tokio::test]
async fn a_refresh_that_loses_a_scope_is_made_again_with_the_new_refresh_token() {
    let scene = Scene::signed_in().await;
    scene.issuer.misbehave(|request| {
        let tokens = json!({ "access_token": "narrow", "refresh_token": "next", "token_type": "Bearer", "scope": "other" });
        request.param("scope").is_none().then(|| json_reply(200, &tokens)).filter(|_| request.is_refresh())
    });
    assert_eq!(scene.refresh().await.unwrap(), "access-3");
    assert_eq!(scene.issuer.last("/token").param("refresh_token"), Some("next"));
}

#[tokio::test]
async fn an_issuer_that_takes_no_scope_on_a_refresh_still_refreshes() {
    let scene = Scene::signed_in().await;
    scene.issuer.misbehave(|request| {
        (request.is_refresh() && request.param("scope").is_some()).then(|| refusal("invalid_grant"))
    });
    assert_eq!(scene.refresh().await.unwrap(), "access-2");
    assert_eq!(scene.issuer.seen("/token").len(), 2);

    scene.issuer.patch("/token", json!({ "scope": "less" }));
    assert_eq!(scene.refresh().await.unwrap(), "access-3");
    assert_eq!(scene.saved_tokens()["refresh_token"], "refresh-3");
}

#[tokio::test]
async fn offline_access_is_asked_for_with_the_persons_own_scopes_and_with_consent() {
    let mut scene = Scene::new().await;
    scene.issuer.patch(RESOURCE_METADATA, json!({ "scopes_supported": null }));
    scene.issuer.patch(METADATA, json!({ "scopes_supported": ["offline_access"] }));
    scene.settings.scopes = vec!["mine".into()];
    scene.sign_in().await.unwrap();

    let asked = scene.issuer.last("/authorize");
    assert_eq!(asked.param("scope"), Some("mine offline_access"));
    assert_eq!(asked.param("prompt"), Some("consent"));
}

#[tokio::test]
async fn google_and_entra_are_asked_for_a_refresh_token_in_their_own_ways() {
    for (page, expected) in [
        ("https://accounts.google.com/auth", &["access_type=offline", "prompt=consent"][..]),
        ("https://login.microsoftonline.com/tenant/authorize", &[]),
    ] {
        let scene = Scene::new().await;
        let metadata =
            json!({ "authorization_endpoint": page, "scopes_supported": ["offline_access"] });
        scene.issuer.patch(METADATA, metadata);
        // The address is only read. A first sign-in sends nothing to it.
        let begun = scene.authorizer.begin_sign_in(&scene.resource(), scene.settings.clone()).await;
        let url = begun.unwrap().url;
        let params = url.query().unwrap().split('&');
        let extra = params.filter(|it| it.starts_with("access_type") || it.starts_with("prompt"));
        assert_eq!(extra.collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn a_wider_sign_in_adds_to_what_was_asked_for_rather_than_to_what_came_back() {
    let mut scene = Scene::new().await;
    scene.issuer.patch("/token", json!({ "scope": "read,profile" }));
    scene.sign_in().await.unwrap();
    scene.restart();
    scene
        .authorizer
        .tokens()
        .challenged(Some(r#"Bearer error="insufficient_scope", scope="write""#));
    scene.sign_in().await.unwrap();
    assert_eq!(scene.issuer.last("/authorize").param("scope"), Some("write read"));
}
