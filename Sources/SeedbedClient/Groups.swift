import Foundation

extension Seedbed {
    /// A figure to work out for each group, from a field that may be dotted.
    public enum Aggregate: Sendable {
        case sum(String)
        case average(String)
        case min(String)
        case max(String)

        fileprivate var text: String {
            switch self {
            case .sum(let field): "sum:\(field)"
            case .average(let field): "avg:\(field)"
            case .min(let field): "min:\(field)"
            case .max(let field): "max:\(field)"
            }
        }
    }

    /// The records that share some values. Each dictionary is by the names of fields.
    public struct Group: Sendable, Equatable, Decodable {
        /// A group's key, or its lowest or highest value.
        public enum Value: Sendable, Hashable, Decodable {
            case null
            case boolean(Bool)
            case number(Decimal)
            case text(String)
            case array([Value])
            case object([String: Value])

            /// From any JSON value.
            public init(from decoder: any Decoder) throws {
                let value: any SingleValueDecodingContainer = try decoder.singleValueContainer()
                if value.decodeNil() {
                    self = .null
                } else if let text = try? value.decode(String.self) {
                    self = .text(text)
                } else if let flag = try? value.decode(Bool.self) {
                    self = .boolean(flag)
                } else if let elements = try? value.decode([Value].self) {
                    self = .array(elements)
                } else if let members = try? value.decode([String: Value].self) {
                    self = .object(members)
                } else {
                    self = .number(try value.decode(Decimal.self))
                }
            }
        }

        private enum CodingKeys: String, CodingKey { case key, count, sum, avg, min, max }

        /// The values that they share.
        public let key: [String: Value]
        /// How many records there are.
        public let count: Int
        /// Exact, to the 38 digits that a `Decimal` has.
        public let sum: [String: Decimal]
        /// It lacks a field in which the group has no numbers.
        public let average: [String: Double]
        /// The first value in the order of a sort. Null if there is none.
        public let min: [String: Value]
        /// The last such value.
        public let max: [String: Value]

        /// From one element of the server's answer.
        public init(from decoder: any Decoder) throws {
            let group: KeyedDecodingContainer<CodingKeys> = try decoder.container(keyedBy: CodingKeys.self)
            key = try group.decode([String: Value].self, forKey: .key)
            count = try group.decode(Int.self, forKey: .count)
            sum = try group.decodeIfPresent([String: Decimal].self, forKey: .sum) ?? [:]
            average = try group.decodeIfPresent([String: Double?].self, forKey: .avg)?.compactMapValues { $0 } ?? [:]
            min = try group.decodeIfPresent([String: Value].self, forKey: .min) ?? [:]
            max = try group.decodeIfPresent([String: Value].self, forKey: .max) ?? [:]
        }
    }
}

extension Seedbed.Records {
    /// The records that match, in groups by the values of some fields, the most numerous first. With no fields, they
    /// are all one group.
    public func groups(
        by fields: [String] = [], aggregating aggregates: [Seedbed.Aggregate] = [], _ query: [Seedbed.Parameter] = []
    ) async throws -> [Seedbed.Group] {
        guard !fields.isEmpty || !aggregates.isEmpty else {
            throw Seedbed.Failure.invalidRequest("Name a field to group by, or an aggregate.")
        }
        let lists: [(name: String, items: [String])] = [("group-by", fields), ("aggregate", aggregates.map(\.text))]
        let own: [Seedbed.Parameter] = lists.filter { !$0.items.isEmpty }.map {
            .named($0.name, $0.items.joined(separator: ","))
        }
        let (body, _) = try await server.send(server.request("GET", path, query: Seedbed.Parameter.query(query + own)))
        return try JSONDecoder().decode([Seedbed.Group].self, from: body)
    }
}
