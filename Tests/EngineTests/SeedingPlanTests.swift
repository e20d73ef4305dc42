import SeedbedBase
import SeedbedSeeding
import SeedbedStore
import TestSupport
import Testing

@testable import SeedbedHosting

@Suite struct SeedingPlanTests {
    /// `notes` is writable, and `codes` has these settings.
    func seeds(version: Int = 1, codes: String = #""readOnly":true"#, records: String = "[{}]") throws -> Seeds {
        let manifest = #"{"version":\#(version),"collections":{"notes":{},"codes":{\#(codes)}}}"#
        let files = ["seedbed.json": manifest, "notes.json": "[]", "codes.json": records]
        return try SeedReader.read(SeedFolder(bundled: files.mapValues { Bytes($0.utf8) }))
    }

    func catalog(of seeds: Seeds, only name: String) throws -> Catalog? {
        var catalog: Catalog?
        try seeds.filter { $0.name == name }.build(at: nil, keepsManifest: true, environment: .silent) {
            catalog = $0.catalog
        }
        return catalog
    }

    func plan(_ goal: SeedingPlan.Goal, _ seeds: Seeds, _ catalogs: SeedingPlan.Catalogs = .init()) -> SeedingPlan {
        SeedingPlan(goal, seeds: seeds, catalogs: catalogs, privateNames: [], settings: StoreHost.Settings())
    }

    @Test func eachCollectionGoesToOneStore() throws {
        let first = plan(.firstSeeding, try seeds())
        #expect(first.writableSeeds.names == ["notes"])
        #expect(first.readOnlySeeds.names == ["codes"])

        let codes = try catalog(of: seeds(), only: "codes")
        #expect(plan(.upgrade, try seeds(), .init(writable: codes)).writableSeeds.names == ["notes", "codes"])
        #expect(plan(.upgrade, try seeds(), .init(prebuilt: codes)).readOnlySeeds.names == [])
    }

    @Test func builtStoreFollowsItsSeeds() throws {
        let built = SeedingPlan.Catalogs(built: try catalog(of: seeds(), only: "codes"))
        #expect(plan(.firstSeeding, try seeds()).builtStoreStep == .build(continuing: true))
        #expect(plan(.firstSeeding, try seeds(), built).builtStoreStep == .keep)
        #expect(plan(.firstSeeding, try seeds(records: "[]"), built).builtStoreStep == .build(continuing: true))
        #expect(plan(.reset, try seeds(), built).builtStoreStep == .build(continuing: false))
        #expect(plan(.upgrade, try seeds(codes: ""), built).builtStoreStep == .remove)
    }

    @Test func olderSeedsChangeAndOpenNothing() throws {
        let closed = try seeds(version: 2, codes: #""readOnly":true,"private":true"#)
        let built = SeedingPlan.Catalogs(built: try catalog(of: closed, only: "codes"))
        let older = try seeds(version: 1, codes: #""readOnly":true,"private":false"#)

        let boot = plan(.firstSeeding, older, built)
        #expect(boot.refusal == nil)
        #expect(boot.builtStoreStep == .keep)
        #expect(boot.seeds.privateNames == ["codes"])
        #expect(plan(.upgrade, older, built).refusal != nil)
        #expect(plan(.reset, older, built).seeds.privateNames == [])
    }
}
