//! Results and errors arrive as they were sent, but for what the agent's era needs.

use serde_json::{Value, json};

use crate::stage::Stranger;
use crate::support::{Agent, Era};
use crate::wire::Wire;

in_both_eras!(
    unknown_fields_and_64_bit_integers_survive,
    structured_content_that_is_no_object_suits_the_agent,
    bad_requests_are_refused_and_the_proxy_goes_on,
);

fn future() -> Value {
    json!({ "numbers": [u64::MAX, i64::MIN + 1] })
}

async fn unknown_fields_and_64_bit_integers_survive(era: Era) {
    for server_era in [Era::Legacy, Era::Modern] {
        let (cli, stranger) = Stranger::new(server_era, &[]);
        let mut wire = Wire::open(&cli, era, Stranger::NAME);
        let mut result = json!({
            "content": [{ "type": "hologram", "future": future() }],
            "future": future(),
            "_meta": { "x.test/y": future() },
        });
        let mut resource = json!({ "contents": [], "future": future() });
        if era == Era::Modern {
            result["resultType"] = json!("complete");
            resource["resultType"] = json!("complete");
            (resource["ttlMs"], resource["cacheScope"]) = (json!(0), json!("private"));
        }

        let call = json!({ "name": "odd", "arguments": future() });
        assert_eq!(wire.ask(1, "tools/call", call)["result"], result);
        assert_eq!(stranger.wait_for("tools/call")["params"]["arguments"], future());
        assert_eq!(
            wire.ask(2, "tools/call", json!({ "name": "refuse" }))["error"],
            json!({ "code": -31999, "message": "No <b>way</b>", "data": future() })
        );
        assert_eq!(
            wire.ask(3, "resources/read", json!({ "uri": "test://odd" }))["result"],
            resource
        );
        assert_eq!(
            wire.ask(4, "resources/read", json!({ "uri": "test://none" }))["error"],
            json!({ "code": -31998, "message": "Not here", "data": future() })
        );
        let listed = wire.ask(5, "tools/list", json!({}))["result"].take();
        assert_eq!([&listed["future"], &listed["tools"][0]["future"]], [&future(); 2]);
        wire.close().exits(0);
    }
}

async fn structured_content_that_is_no_object_suits_the_agent(era: Era) {
    let (cli, _stranger) = Stranger::new(Era::Modern, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    agent.request("tools/list", json!({})).result();

    let call = agent.call("primes", json!({}));

    match era {
        Era::Modern => assert_eq!(call.result()["structuredContent"], json!([2, 3, 5])),
        Era::Legacy => assert_eq!(call.text(), "[2,3,5]"),
    }
}

async fn bad_requests_are_refused_and_the_proxy_goes_on(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, era, Stranger::NAME);

    for (id, method, params, code) in [
        (1, "tools/call", json!({}), -32602),
        (2, "tools/call", json!({ "name": "where", "arguments": [] }), -32602),
        (3, "tasks/get", json!({ "taskId": "only" }), -32601),
        (4, "resources/subscribe", json!({ "uri": "test://odd" }), -32601),
        (5, "made/up", json!({}), -32601),
    ] {
        let reply = wire.ask(id, method, params);
        assert_eq!(reply["error"]["code"], code, "{method}: {reply}");
    }

    assert!(wire.ask(6, "tools/call", json!({ "name": "where" }))["result"].is_object());
    assert_eq!(stranger.frames("tools/call").len(), 1);
}
