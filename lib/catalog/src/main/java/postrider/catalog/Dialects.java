package postrider.catalog;

import com.networknt.schema.AnnotationKeyword;
import com.networknt.schema.JsonMetaSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.Keyword;
import com.networknt.schema.PathType;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion.VersionFlag;
import com.networknt.schema.Vocabularies;
import com.networknt.schema.Vocabulary;
import com.networknt.schema.resource.AllowSchemaLoader;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import postrider.core.Refusal;
import postrider.core.Text;

/** The supported versions of JSON Schema. Every keyword is metered, and nothing can be fetched. */
final class Dialects {
  private static final Map<VersionFlag, JsonMetaSchema> METERED =
      Stream.of(VersionFlag.values())
          .collect(Collectors.toMap(version -> version, Dialects::metered));

  private Dialects() {}

  /** A factory caches what it has loaded, so each schema gets its own. */
  static JsonSchemaFactory factory() {
    return JsonSchemaFactory.builder()
        .defaultMetaSchemaIri(VersionFlag.V202012.getId())
        .metaSchemas(METERED.values())
        .metaSchemaFactory((iri, factory, config) -> METERED.get(named(iri)))
        // Only the validator's bundled copies of the meta-schemas may be loaded.
        .schemaLoaders(
            loaders ->
                loaders.add(
                    new AllowSchemaLoader(iri -> iri.toString().startsWith("classpath:draft"))))
        .build();
  }

  /** Finds a version by its IRI, ignoring the scheme and a final {@code #}. */
  static VersionFlag named(String iri) {
    UnaryOperator<String> plain = text -> text.replaceAll("^https?://|#$", "");
    for (VersionFlag version : VersionFlag.values()) {
      if (plain.apply(version.getId()).equals(plain.apply(iri))) {
        return version;
      }
    }
    String advice = ". Leave it out, or name draft 4, 6, 7, 2019-09 or 2020-12.";
    throw Refusal.field("schema", "has the '$schema' " + Text.quoted(iri) + advice);
  }

  /** References are not cached: the cache keeps a copy for each path to one, and has no bound. */
  static SchemaValidatorsConfig config(Patterns patterns) {
    return SchemaValidatorsConfig.builder()
        .regularExpressionFactory(patterns)
        .cacheRefs(false)
        .preloadJsonSchema(false)
        .formatAssertionsEnabled(false)
        .pathType(PathType.JSON_POINTER)
        .locale(Locale.ENGLISH)
        .build();
  }

  private static JsonMetaSchema metered(VersionFlag version) {
    JsonMetaSchema plain = JsonSchemaFactory.checkVersion(version).getInstance();
    return JsonMetaSchema.builder(plain)
        .keywords(all -> all.replaceAll((name, keyword) -> meter(keyword)))
        .vocabularyFactory(Dialects::vocabulary)
        .unknownKeywordFactory((name, context) -> meter(new AnnotationKeyword(name)))
        .build();
  }

  private static Vocabulary vocabulary(String iri) {
    Stream<Keyword> keywords = Vocabularies.getVocabulary(iri).getKeywords().stream();
    return new Vocabulary(iri, keywords.map(Dialects::meter).toArray(Keyword[]::new));
  }

  /** The validator requires its own class for {@code format}, which is only an annotation here. */
  private static Keyword meter(Keyword keyword) {
    return keyword.getValue().equals("format") ? keyword : new CheckBudget.Metered(keyword);
  }
}
