import Foundation
import SeedbedBase
import SeedbedClient
import TestSupport
import Testing

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

@Suite struct RequestTests {
    @Test func awkwardTextSurvivesIdsQueriesAndLinks() async throws {
        let fixture = try Fixture()
        let texts = ["a+b", "a b", "a&b=c", "a/b", "50%", "%2F", "é?#", "日本語🌱", "a,b;c", "a.b", "q\"\\"]
        for text in texts {
            let item = Item(id: text, name: text, note: "+&>é")
            try await fixture.items.create(item)
            #expect(try await fixture.items.get(text).record == item)
            #expect(try await fixture.items.list([.field("name", .equals, text)]) == [item])
            #expect(
                try await fixture.items.list([.or(.field("name", in: [text, ""]), .field("id", .equals, "="))]) == [
                    item
                ])
        }
        var pages: [[String]] = []
        for try await page in fixture.items.pages([.field("note", .equals, "+&>é")], size: 6) {
            pages.append(page.map(\.id))
        }
        #expect(pages == [Array(texts[..<6]), Array(texts[6...])])
        #expect(
            try await fixture.items.list([.field("id", in: ["a+b", "c"]), .sort("-name")]).map(\.id) == ["c", "a+b"])
        #expect(try await fixture.items.list([.field("id", in: [String]())]).isEmpty)
        #expect(try await fixture.items.list([.search("BIRC")]).map(\.id) == ["b"])
        for try await page in fixture.items.pages([.search("nowhere")]) { Issue.record("\(page)") }
    }

    @Test func whatCannotBeSaidIsNotSent() async throws {
        let fixture = try Fixture()
        for id in ["", ".", ".."] { await #expect(throws: Seedbed.Failure.self) { try await fixture.items.delete(id) } }
        await #expect(throws: Seedbed.Failure.self) { try await fixture.items.list([.or()]) }
        let choice = Seedbed.Parameter.or(.field("id", .equals, "a"))
        await #expect(throws: Seedbed.Failure.self) { try await fixture.items.list([choice, choice]) }
        await #expect(throws: Seedbed.Failure.self) { try await fixture.items.groups() }
        await #expect(throws: Seedbed.Failure.self) { try await fixture.items.delete("a", ifMatch: "x\r\nA: b") }
        await #expect(throws: Seedbed.Failure.self) { try await fixture.items.create([Item(id: "x", name: "X")]) }
        await #expect(throws: Seedbed.Failure.self) { try await fixture.client.erasePerson() }
        #expect(fixture.proxy.seen.isEmpty)
    }

    @Test func languagesReferencesSuggestionsAndPlacesCanBeAskedFor() async throws {
        struct Town: Decodable {
            let name: String
            let twin: Twin?
        }
        struct Twin: Decodable { let name: String }
        let fields = #"{"name":{"translations":"name_{language}"},"twin_id":{"references":"towns"}}"#
        let fixture = try Fixture([
            "towns.json":
                #"[{"id":1,"name":"Vienna","name_de":"Wien","lat":48.2,"lon":16.4},{"id":2,"name":"Lima","lat":-12,"lon":-77,"twin_id":1}]"#,
            "seedbed.json": #"{"collections":{"towns":{"additionalProperties":true,"fields":\#(fields)}}}"#,
        ])
        let towns = fixture.client.records("towns", as: Town.self)
        #expect(try await towns.get(2, [.expand("twin"), .translate("de-AT")]).twin?.name == "Wien")
        #expect(try await towns.list([.suggest("vienan")]).map(\.name) == ["Vienna"])
        #expect(
            try await towns.list([.near(latitude: -12, longitude: -77.00001), .within(metres: 5)]).map(\.name) == [
                "Lima"
            ])
    }

    @Test func groupsHaveExactFigures() async throws {
        let fixture = try Fixture([
            "sales.json": #"[{"k":true,"n":9007199254740993,"x":0.1},{"k":true,"n":2,"x":0.2},{"k":null}]"#
        ])
        let sales = fixture.client.records("sales", as: Item.self)
        let groups = try await sales.groups(
            by: ["k"], aggregating: [.sum("n"), .sum("x"), .average("x"), .min("n"), .max("k")])
        #expect(groups.map(\.key) == [["k": .boolean(true)], ["k": .null]])
        #expect(groups[0].sum.mapValues(\.description) == ["n": "9007199254740995", "x": "0.3"])
        #expect(groups.map(\.average) == [["x": 0.15], [:]])
        #expect(groups[0].min == ["n": .number(2)] && groups[0].max == ["k": .boolean(true)])
    }

    @Test func datesAreReadWithAndWithoutFractions() async throws {
        struct Event: Codable { let at: Date }
        let stamps = ["2001-01-01T00:00:01Z", "2001-01-01T00:00:02.123Z", "2001-01-01t01:30:03.500000+01:30"]
        let fixture = try Fixture(["events.json": stamps.map { #"{"at":"\#($0)"}"# }.joined(separator: "\n")])
        let events = fixture.client.records("events", as: Event.self)
        let dates = try await events.list().map(\.at)
        #expect(dates.map(\.timeIntervalSinceReferenceDate) == [1, 2.123, 3.5])
        for date in dates { #expect(try await events.list([.field("at", .equals, date)]).map(\.at) == [date]) }
        try await events.create(Event(at: dates[2]))
        #expect(try fixture.server.get("/v1/events/4").text.contains(#""2001-01-01T00:00:03Z""#))
    }

    @Test func anUpdateKeepsUnknownFieldsAndObeysTags() async throws {
        let fixture = try Fixture()
        let old = try await fixture.items.get("a")
        #expect(try await fixture.items.get("a", unless: old.tag) == nil)
        let edited = Item(id: "a", name: "Alder")
        let new = try await fixture.items.update("a", from: old.record, to: edited, ifMatch: old.tag)
        let stored = #"{"id":"a","name":"Alder","secret":9007199254740993,"price":0.10}"#
        #expect(try fixture.server.get("/v1/items/a").text == stored)
        #expect(try await fixture.items.get("a", unless: old.tag)?.record == edited)
        #expect(await problem { try await fixture.items.put("a", edited, ifMatch: old.tag) }?.status == 412)
        #expect(await problem { try await fixture.items.delete("a", ifMatch: old.tag) }?.status == 412)
        try await fixture.items.delete("a", ifMatch: new.tag)
        #expect(await problem { try await fixture.items.get("a") }?.code == "not_found")
        #expect(try await fixture.items.put("a", edited).record == edited)
        #expect(await problem { try await fixture.items.create(["name": 7]) }?.errors.map(\.pointer) == ["/name"])
    }

    @Test func theAppsCacheIsNotUsed() async throws {
        let fixture = try Fixture()
        let configuration = URLSessionConfiguration.default
        configuration.urlCache = URLCache(memoryCapacity: 1 << 20, diskCapacity: 0, diskPath: nil)
        configuration.requestCachePolicy = .returnCacheDataElseLoad
        let client = Seedbed(url: try #require(URL(string: fixture.server.url)), configuration: configuration)
        let items = client.records("items", as: Item.self)
        let tag = try await items.get("b").tag
        #expect(try await items.get("b", unless: tag) == nil)
        try await fixture.items.put("b", Item(id: "b", name: "Beech"))
        #expect(try await items.get("b").record.name == "Beech")
        #expect(configuration.urlCache?.currentMemoryUsage == 0)
    }

    @Test func aLostAnswerIsRetriedWithTheSameKey() async throws {
        let fixture = try Fixture()
        fixture.proxy.script(.loseAnswer, .cut(after: 3))
        #expect(try await fixture.items.create(Item(id: "d", name: "Damson")).record.name == "Damson")
        #expect(fixture.proxy.seen.count == 3)
        #expect(Set(fixture.proxy.seen.compactMap { $0.headers["idempotency-key"] }).count == 1)
        fixture.proxy.script(.loseAnswer)
        try await fixture.items.delete("d")
        for _ in 1...2 { try await fixture.items.create(Item(id: "e", name: "Elm"), idempotencyKey: "mine") }
        #expect(try await fixture.items.list().map(\.id) == ["a", "b", "c", "e"])
    }

    @Test func retriesEnd() async throws {
        let fixture = try Fixture()
        let past = ["Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"]
        let cases: [(Proxy.Action, Int, TimeInterval?)] = [
            (.refuse(502), 3, nil), (.refuse(500), 1, nil), (.refuse(429, past), 3, 0),
            (.refuse(503, ["Retry-After": "3600"]), 1, 3600),
        ]
        for (action, attempts, wait) in cases {
            fixture.proxy.follow { _ in action }
            #expect(await problem { try await fixture.items.list() }?.retryAfter == wait)
            #expect(fixture.proxy.seen.count == attempts)
        }
    }

    @Test(arguments: [Proxy.Action.stall(after: 1), .refuse(503, ["Retry-After": "29"])])
    func cancellingEndsARequestOrAWait(action: Proxy.Action) async throws {
        let fixture = try Fixture()
        fixture.proxy.script(action)
        let task = Task { try await fixture.items.list() }
        try await until { !fixture.proxy.seen.isEmpty }
        try await Task.sleep(for: .milliseconds(200))
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(fixture.proxy.seen.count == 1)
    }

    @Test func aRefusedTokenIsRefreshedOnce() async throws {
        let fixture = try Fixture(flags: ["--private"])
        let url = try #require(URL(string: fixture.server.url))
        let asked = Locked<[Bool]>([])
        let stale = Seedbed(url: url) { refresh in
            asked.withLock { $0.append(refresh) }
            return "stale"
        }
        #expect(await problem { try await stale.records("items", as: Item.self).delete("a") }?.status == 401)
        #expect(asked.current == [false, true])
        let renewed = Seedbed(url: url) { $0 ? Sandbox.token : "stale" }
        try await renewed.records("items", as: Item.self).delete("a")
        #expect(try await renewed.records("items", as: Item.self).list().count == 2)
    }
}
