{% filter xml %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ ([library, search.query] + found.categories | map(attribute='label') | list) | select | join(' · ') }}</title>
  <id>{{ origin }}{{ links.search(search, 'feed') }}</id>
  <link rel="self" href="{{ origin }}{{ links.search(search, 'feed') }}"/>
  <link href="{{ origin }}{{ links.search(search) }}"/>
  <author><name>{{ site_title }}</name></author>
  <updated>{{ now }}</updated>
  {% for hit in found.hits %}
  <entry>
    <title>{{ hit.record | title_of }}</title>
    <id>{{ origin }}{{ links.record(hit.record.id) }}</id>
    <link href="{{ origin }}{{ links.record(hit.record.id) }}"/>
    {# A date that stays the same, so that a reader does not show the record as new again. #}
    <updated>{{ '%04d' % ([[hit.record.year or 1970, 1] | max, now[:4] | int] | min) }}-01-01T00:00:00Z</updated>
    {% for author in hit.record.authors %}<author><name>{{ author }}</name></author>{% endfor %}
    {% for id, label in hit.record.category_labels.items() %}<category term="{{ id }}" label="{{ label }}"/>{% endfor %}
    <summary>{{ hit.snippet.text }}</summary>
  </entry>
  {% endfor %}
</feed>
{% endfilter %}
