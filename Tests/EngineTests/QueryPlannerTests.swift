import SeedbedBase
import SeedbedJSON
import SeedbedSchema
import TestSupport
import Testing

@testable import SeedbedStore

@Suite struct QueryPlannerTests {
    /// A million records whose ids ascend, and how many of them any range of each index holds.
    struct Statistics: QueryStatistics {
        let level: Level
        var counts: [JSON: Int] = ["id": 500_000, "city": 50_000, "rank": 500_000]
        var hasColumnsToFilter = false
        var hasColumnsToSort = false
        var canReadWithoutIndex = true
        let recordCount = 1_000_000

        init() throws {
            let fields =
                #"{"city":{"type":"string","indexed":true},"rank":{"type":"integer","indexed":true},"note":"string","at":{"fields":{"x":{"indexed":true}}}}"#
            level = try CollectionSchema(name: "things", text: ["fields": JSON(text: fields)]).root
        }

        var indexes: [[SortTerm]] { level.indexes }
        func followsKeys(_ terms: [SortTerm]) -> Bool { terms == level.indexes[0] }
        func count(in range: IndexRange, limit: Int) -> Int { min(limit, counts[range.terms[0].path[0]] ?? 0) }
    }

    func planner(_ text: String, _ statistics: Statistics) throws -> QueryPlanner<Statistics> {
        let parameters = text.split(separator: "&").map {
            $0.split(separator: "=", maxSplits: 1).map { Bytes($0.utf8) }
        }
        let finder = FieldFinder(level: statistics.level, fields: statistics.level.knownFields(among: []))
        return try QueryPlanner(Query(parameters.map { ($0[0], $0[1]) }, finder: finder), statistics: statistics)
    }

    /// The plan for the first page, as its source, its order and its residual filters.
    func plan(_ text: String, _ statistics: Statistics) throws -> String {
        let plan = try planner(text, statistics).planPage()
        let source =
            switch plan.source {
            case .table: "table"
            case .columns: "columns"
            case .index(let range): range.terms[0].path[0].utf8.text
            }
        return "\(source), \(plan.order), \(plan.residualFilters)"
    }

    @Test(arguments: [
        ("limit=5", "table, byKey, []"), ("note=a&limit=5", "table, byKey, [0]"),
        ("sort=note&limit=5", "table, sorted, []"), ("at.x__gt=1&sort=at.x&limit=5", "at, ascending, []"),
        ("id__gt=7&limit=5", "id, byKey, []"),
        ("rank=3&note=a&limit=5", "rank, byKey, [1]"), ("city=Oslo&limit=5", "city, byKey, [0]"),
        ("rank=3", "table, byKey, [0]"), ("rank__gt=3&limit=5", "table, byKey, [0]"),
        ("sort=rank&limit=5", "rank, ascending, []"), ("sort=-rank&rank__lt=9&limit=5", "rank, descending, []"),
        ("sort=rank&city=Oslo&limit=5", "rank, ascending, [0]"), ("sort=note&city=Oslo", "city, sorted, [0]"),
    ])
    func planFollowsTheIndexes(query: String, expected: String) throws {
        #expect(try plan(query, Statistics()) == expected)
    }

    @Test func oneKeyIsFollowedWhereTheTableNeedsAnIndexToo() throws {
        var statistics = try Statistics()
        statistics.canReadWithoutIndex = false
        #expect(try plan("rank=3", statistics) == "rank, byKey, []")
    }

    @Test func fewCandidatesAreSortedRatherThanMetOnALongWalk() throws {
        var statistics = try Statistics()
        statistics.counts["city"] = 30
        #expect(try plan("sort=rank&city=Oslo&limit=5", statistics) == "city, sorted, [0]")
    }

    @Test(arguments: [
        ("limit=5", "table, byKey, []"), ("city=Oslo&limit=5", "city, byKey, [0]"),
        ("sort=-rank&rank__lt=9&limit=5", "rank, descending, []"), ("sort=note", "table, sorted, []"),
        ("note=a&limit=5", "columns, byKey, []"), ("offset=5000&limit=5", "columns, byKey, []"),
        ("sort=rank&city=Oslo&limit=5", "columns, ranked, []"), ("sort=note&q=a", "columns, sorted, []"),
        ("or=rank=1&or=rank=2", "columns, byKey, []"),
    ])
    func columnsServeWhatNoIndexLeadsStraightTo(query: String, expected: String) throws {
        var statistics = try Statistics()
        (statistics.hasColumnsToFilter, statistics.hasColumnsToSort) = (true, true)
        #expect(try plan(query, statistics) == expected)
    }

    @Test func onlyAnIndexThatDecidesEveryFilterCanCount() throws {
        #expect(try planner("rank__gt=1&rank__lt=5", Statistics()).exactRange?.ranges.count == 1)
        for query in ["city=Oslo", "rank=1&note=a", "rank=1&q=a"] {
            #expect(try planner(query, Statistics()).exactRange == nil)
        }
    }
}
