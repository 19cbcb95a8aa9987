//! Finding the issuer, and what the specification makes us refuse of it.

use serde_json::json;

use super::issuer::*;
use super::{Scene, assert_fails};

#[tokio::test]
async fn every_request_names_its_user_agent() {
    let mut scene = Scene::new().await;
    scene.issuer.misbehave(|request| {
        request.header("user-agent").is_none().then(|| reply(403, "text/html", "Blocked"))
    });
    scene.sign_in().await.unwrap();
    scene.restart();

    assert_eq!(scene.refresh().await.unwrap(), "access-2");
    for path in ["/mcp", RESOURCE_METADATA, METADATA, "/register", "/token"] {
        assert!(scene.issuer.last(path).header("user-agent").unwrap().starts_with("taskwatch/"));
    }
}

#[tokio::test]
async fn an_issuer_that_does_not_name_s256_is_refused_before_anything_is_sent_to_it() {
    for methods in [json!(null), json!([]), json!(["plain"])] {
        let scene = Scene::new().await;
        scene.issuer.patch(METADATA, json!({ "code_challenge_methods_supported": methods }));

        let message = assert_fails(scene.sign_in().await, "PKCE");

        assert!(message.contains("code_challenge_methods_supported"), "{message}");
        assert!(scene.issuer.seen("/register").is_empty());
    }
}

#[tokio::test]
async fn a_grant_of_the_first_format_is_refreshed_although_its_issuer_names_no_pkce_method() {
    let mut scene = Scene::new().await;
    scene.issuer.patch(METADATA, json!({ "code_challenge_methods_supported": null }));
    let tokens = json!({ "access_token": "old", "token_type": "bearer", "refresh_token": "kept" });
    let grant = json!({
        "challenge": null, "privateIssuer": false, "registered": true, "clientSecret": null,
        "redirectUri": "http://127.0.0.1:1/callback",
        "credentials": {
            "client_id": "own", "token_response": tokens, "granted_scopes": ["read"],
            "token_received_at": 1, "issuer": scene.issuer.at(""),
        },
    });
    *scene.saved.0.lock() = Some(grant.to_string());
    scene.restart();

    assert_eq!(scene.token().await.unwrap(), "old");
    assert_eq!(scene.refresh().await.unwrap(), "access-1");
    assert_eq!(scene.issuer.last("/token").param("refresh_token"), Some("kept"));
}

#[tokio::test]
async fn a_server_with_no_metadata_is_signed_in_to_at_the_default_paths() {
    let scene = Scene::new().await;
    scene.issuer.misbehave(|it| it.path.contains(".well-known").then(|| reply(404, "", "")));
    scene.sign_in().await.unwrap();
    assert_eq!(scene.issuer.last("/authorize").param("code_challenge_method"), Some("S256"));
}

#[tokio::test]
async fn an_issuer_that_would_get_its_tokens_in_the_clear_is_refused() {
    let scene = Scene::new().await;
    scene.issuer.patch(METADATA, json!({ "token_endpoint": "http://issuer.invalid/token" }));
    let begun = scene.authorizer.begin_sign_in(&scene.resource(), scene.settings.clone()).await;
    assert_fails(begun.map(drop), "HTTPS");
}

#[tokio::test]
async fn an_error_that_names_another_issuer_is_not_shown() {
    let scene = Scene::new().await;
    for (issuer, said) in [(scene.issuer.at(""), "Call us"), (scene.issuer.at("/x"), "another")] {
        scene.issuer.misbehave(move |request| {
            let error = [("error", "access_denied"), ("error_description", "Call us")];
            let params = [&error[..], &[("iss", &issuer)]].concat();
            (request.path == "/authorize").then(|| request.send_back(&params))
        });
        let message = assert_fails(scene.sign_in().await, said);
        assert_eq!(message.contains("Call us"), said == "Call us");
    }
}

#[tokio::test]
async fn a_gateways_502_rules_out_one_address_and_is_an_outage_on_all() {
    let scene = Scene::new().await;
    scene.issuer.misbehave(|it| (it.path == METADATA).then(|| reply(502, "text/html", "")));
    scene.sign_in().await.unwrap();

    scene.issuer.misbehave(|_| Some(reply(502, "text/html", "")));
    assert_fails(scene.sign_in().await, "502");
    assert_eq!(scene.issuer.seen("/register").len(), 1);
}

#[tokio::test]
async fn metadata_is_followed_to_another_origin_and_a_code_is_not() {
    let (scene, other) = (Scene::new().await, ScriptedIssuer::start().await);
    let ours = json!({ "resource": scene.resource().as_str(), "authorization_servers": [scene.issuer.at("")] });
    other.patch(RESOURCE_METADATA, ours);
    let moved = other.at(RESOURCE_METADATA);
    scene.issuer.misbehave(move |request| match request.path.as_str() {
        RESOURCE_METADATA => Some(redirect(301, &moved)),
        "/token" => Some(redirect(307, "/token/")),
        _ => None,
    });
    scene.sign_in().await.unwrap();

    let elsewhere = other.at("/token");
    scene.issuer.misbehave(move |it| (it.path == "/token").then(|| redirect(307, &elsewhere)));
    assert_fails(scene.sign_in().await, "307");
    assert!(other.seen("/token").is_empty());
}
