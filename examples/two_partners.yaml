total_steps: 3e6
algorithm:
  name: two_partners.py:TwoPartners
